from tickgap.node import main

main()
