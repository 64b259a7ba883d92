import { z } from "zod";
import { worker } from "../../run/queue/worker.js";
import type { Service } from "../command.js";

export const command: Service = {
  options: z.strictObject({}),
  context: ["queue", "python", "timeout", "threads"],
  note: "It runs until it is interrupted, and only files in the working folder whose hashes match the job's.",
  examples: ["tickgap worker --queue redis://127.0.0.1:6379"],
  announces: false,
  serve: (_, context) => worker(context),
};
