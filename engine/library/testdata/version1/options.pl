case(L, '$options'(p, "as(atom|string)", [colour(red), as(codes)], L), [[as(codes)]]).
