import gymnasium
import numpy as np
import pytest
from tickgap.spaces import SHORT_ARRAY, OutsideSpace, action_reader, is_outside


@pytest.mark.parametrize("length", [1, SHORT_ARRAY, SHORT_ARRAY + 1])
@pytest.mark.parametrize("last", [0.0, 0.1, -0.1, 0.10000001, -0.10000001, np.nan, np.inf])
def test_an_array_is_taken_as_a_copy_where_it_is_finite_and_noted_where_its_box_does_not_contain_it(length, last):
    space = gymnasium.spaces.Box(-0.1, 0.1, (length,))
    action = np.array([0] * (length - 1) + [last], np.float32)
    strays = []
    read = action_reader(space, lambda: strays.append(True))
    if np.isfinite(last):
        taken = read(action)
        assert bool(strays) == is_outside(space, taken) == (not space.contains(action))
        assert (taken.tolist(), taken.dtype) == (action.tolist(), action.dtype)
        assert not np.shares_memory(taken, action)
    else:
        with pytest.raises(OutsideSpace):
            read(action)
