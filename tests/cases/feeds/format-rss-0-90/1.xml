<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://my.netscape.com/rdf/simple/0.9/">
  <channel>
    <title>Example Notes</title>
  </channel>
  <image>
    <title>Logo</title>
  </image>
  <item>
    <title>Sowing beans</title>
    <link>https://example.com/beans</link>
  </item>
</rdf:RDF>
