% Feeds in the shapes of RSS, arXiv, PubMed and sitemaps. The expected results are those of SWI-Prolog 9.0.4.

:- use_module(library(xpath)).

x(Text, Options, DOM) :- load_xml(string(Text), DOM, Options).
h(Text, DOM) :- load_html(string(Text), DOM, []).

case(X, (x("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n<?xml-stylesheet href=\"a.xsl\"?>\r\n<rss version=\"2.0\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\"><channel>\r\n<item><title>Tides &#8211; R&amp;D</title><dc:creator><![CDATA[Åsa]]></dc:creator><description><![CDATA[<p>Up &amp; down</p>]]></description></item></channel></rss>",[],D),xpath(D,//item,I),xpath(I,title(text),T),xpath(I,'dc:creator'(text),C),xpath(I,description(text),H),h(H,P),X=item(T,C,P)),
    [item('Tides – R&D','Åsa',[element(p,[],['Up & down'])])]).
case(X, (x("<feed xmlns=\"http://www.w3.org/2005/Atom\">\n<entry><title>Tidal\n  locking</title><link href=\"http://arxiv.org/abs/1\" rel=\"alternate\"/><link title=\"pdf\" href=\"http://arxiv.org/pdf/1\"/><arxiv:primary_category xmlns:arxiv=\"http://arxiv.org/schemas/atom\" term=\"astro-ph\"/></entry></feed>",[dialect(xmlns)],D),xpath(D,//(_:entry),E),xpath(E,_:title(normalize_space),T),xpath(E,_:link(@title=pdf,@href),L),xpath(E,'http://arxiv.org/schemas/atom':primary_category(@term),C),X=[T,L,C]),
    [['Tidal locking','http://arxiv.org/pdf/1','astro-ph']]).
case(X, (x("<?xml version=\"1.0\" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC \"-//NLM//DTD PubMedArticle//EN\" \"pubmed.dtd\">\n<PubmedArticleSet><PubmedArticle><PMID Version=\"1\">123</PMID><AbstractText Label=\"RESULTS\">CO<sub>2</sub> rose (<i>p</i> &lt; 0.05)</AbstractText></PubmedArticle></PubmedArticleSet>",[],D),xpath(D,//'PMID'(number),N),xpath(D,//'AbstractText'(@'Label'='RESULTS',text),T),X=N-T),
    [123-'CO2 rose (p < 0.05)']).
case(X, (x("<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n <url><loc>\n https://a.org/?a=1&amp;b=2\n </loc></url>\n <url><loc>https://a.org/b</loc></url>\n</urlset>",[space(remove)],D),xpath(D,//url/loc(text),X)),
    ['https://a.org/?a=1&b=2','https://a.org/b']).
