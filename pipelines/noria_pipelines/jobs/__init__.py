"""Jobs as people submit, watch and steer them."""
