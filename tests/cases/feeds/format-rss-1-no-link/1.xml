<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
  <channel>
    <title>Example Notes</title>
    <items><rdf:Seq><rdf:li rdf:resource="urn:one"/></rdf:Seq></items>
  </channel>
  <item rdf:about="urn:one">
    <title>No link</title>
    <description>&lt;em&gt;Kept&lt;/em&gt;&lt;script&gt;marker()&lt;/script&gt;</description>
  </item>
</rdf:RDF>
