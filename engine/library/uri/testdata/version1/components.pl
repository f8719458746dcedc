case(X, uri_authority_components('[::1]:80', X), [uri_authority(_, _, '[', ':1]:80')]).
case(X, uri_authority_components('a@b@c:0x10', X), [uri_authority(a, _, 'b@c', 16)]).
case(X, uri_query_components('a=1&', X), throws(syntax_error(illegal_uri_query('a=1&')))).
case(X, parse_url('http://a/b?c=d', X), [[protocol(http), host(a), path('/b'), search([c=d])]]).
