% Where SWI-Prolog 9.0.4 throws on text beyond Latin-1, gives a string, or has no limit.

case(X, ( member(Name, ['Dvořák', 'e\u0301', "Jose", 'й中']), unaccent_atom(Name, X) ), ['Dvorak', e, 'Jose', 'й中']).
case(X, atom_to_stem_list("Éléphants — Škodas", X), [[eleph, skoda]]).
case(X, ( member(Letter, ['\u13A0', '\uAB70']), unicode_map(Letter, X, [casefold]) ), ['\u13A0', '\u13A0']).
case(X, unicode_map('µß', X, [casefold]), ['\u03BCss']).
case(X, unicode_property('ǖ', decomp_mapping(X)), [[0'u, 0x308, 0x304]]).
case(X, once(unicode_property(X, category('Lu'))), [0'A]).
case(X, unicode_property(a, bidi_mirrored(X)), throws(domain_error(unicode_property, bidi_mirrored(_)))).
case(X, isub(a, b, X, [fuzzy(true)]), throws(domain_error(isub_option, fuzzy(true)))).
case(X, ( format(atom(Long), "~`at~10001|", []), isub(Long, a, X, []) ), throws(resource_error(text_length))).
case(X, ( format(atom(Long), "~`yt~10001|", []), porter_stem(Long, X) ), throws(resource_error(text_length))).
