% Where SWI-Prolog 9.0.4 changes what an address means, or lacks a predicate, these follow RFC 3986.

case(X, ( member(R, ['g:h', g, './g', 'g/', '/g', '//g', '?y', '#s', ';x', '', '.', '..', '../..', '../../../g', '/../g', 'g.', '..g',
                     './../g', 'g/./h', 'g;x=1/../y', 'g?y/../x', 'g#s/./x']),
          uri_resolve(R, 'http://a/b/c/d;p?q', X) ),
     ['g:h', 'http://a/b/c/g', 'http://a/b/c/g', 'http://a/b/c/g/', 'http://a/g', 'http://g', 'http://a/b/c/d;p?y', 'http://a/b/c/d;p?q#s',
      'http://a/b/c/;x', 'http://a/b/c/d;p?q', 'http://a/b/c/', 'http://a/b/', 'http://a/', 'http://a/g', 'http://a/g', 'http://a/b/c/g.',
      'http://a/b/c/..g', 'http://a/b/g', 'http://a/b/c/g/h', 'http://a/b/c/y', 'http://a/b/c/g?y/../x', 'http://a/b/c/g#s/./x']).
case(X, uri_resolve('about.html', 'https://a.org', X), ['https://a.org/about.html']).
case(X, global_url('?page=2', 'http://h/a/b?page=1#top', X), ['http://h/a/b?page=2']).
case(X, uri_normalized('HTTP://Ada@EX.org/a%2fb/%7e?q=a+b%2b', X), ['http://Ada@ex.org/a%2Fb/~?q=a+b%2B']).
case(X, uri_normalized('urn:isbn:1', X), ['urn:isbn:1']).
case(X, uri_iri('http://a/%2541%C3%A9', X), ['http://a/%2541é']).
case(X, uri_authority_components('[::1]:80', X), [uri_authority(_, _, '::1', 80)]).
case(X, uri_authority_components(X, uri_authority(_, _, '::1', 80)), ['[::1]:80']).
case(X, uri_authority_components('a@good.org@evil.org', X), [uri_authority('a@good.org', _, 'evil.org', _)]).
case(X, uri_query_components('a=1&&b=2&', X), [[a='1', b='2']]).
case(X, parse_url('http://h/C++', X), [[protocol(http), host(h), path('/C++')]]).
case(X, parse_url(X, [protocol(mailto), path('a@b')]), ['mailto:a@b']).
case(X, ( member(Edit, [scheme(https), host(b), port(_), user(u), path('../x y'), path(/), fragment(_), search([b=3, c-4]), search(=([])),
                        [scheme(ftp), fragment("é")]]),
          uri_edit(Edit, 'http://a:81/d/e/f?a=1&b=2#z', X) ),
     ['https://a:81/d/e/f?a=1&b=2#z', 'http://b:81/d/e/f?a=1&b=2#z', 'http://a/d/e/f?a=1&b=2#z', 'http://u@a:81/d/e/f?a=1&b=2#z',
      'http://a:81/d/x%20y?a=1&b=2#z', 'http://a:81/?a=1&b=2#z', 'http://a:81/d/e/f?a=1&b=2', 'http://a:81/d/e/f?a=1&b=3&c=4#z',
      'http://a:81/d/e/f#z', 'ftp://a:81/d/e/f?a=1&b=2#%C3%A9']).
case(X, uri_edit(colour(red), 'http://a/', X), throws(domain_error(uri_edit_action, colour(red)))).
case(X, set_url_encoding(X, iso_latin_1), throws(domain_error(url_encoding, iso_latin_1))).
