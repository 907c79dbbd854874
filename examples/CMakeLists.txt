teff_add_program(ep ep.c)
teff_add_program(tour tour.c)
teff_add_program(heat heat.c)
