read_options(Options, List) :- '$options'(p, "quoted(Bool) as(atom|string) width(Nonneg|inf) out(Any)", Options, List).

case(L, read_options([quoted(on), as = atom, width(inf), quoted], L), [[quoted(true), as(atom), width(inf), quoted(true)]]).
case(L, read_options(_{width: 3, out: _}, L), [[out(_), width(3)]]).
case(x, read_options([colour(red)], _), throws(domain_error(p_option, colour(red)))).
case(x, read_options([as(codes)], _), throws(domain_error(p_option, as(codes)))).
case(x, read_options([width(-1)], _), throws(domain_error(p_option, width(-1)))).
case(x, read_options([as(a, b)], _), throws(domain_error(p_option, as(a, b)))).
case(x, read_options([quoted(yes)], _), throws(type_error(bool, yes))).
case(x, read_options([as(_)], _), throws(instantiation_error)).
case(x, read_options(quoted, _), throws(type_error(list, quoted))).
case(M, catch(read_options([a = 1], _), error(_, context(_, M)), true),
    ["p does not support a=1; its options are quoted(Bool), as(atom|string), width(Nonneg|inf), out(Any)"]).
