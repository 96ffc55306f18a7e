"""Motion LoD: skeletons with fewer bones, and the motion refitted to them."""
