<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:a</id>
    <link href="https://example.com/a"/>
    <title>Write &amp;amp; for &lt;b&gt;</title>
  </entry>
  <entry>
    <id>tag:example.com,2024:b</id>
    <link href="https://example.com/b"/>
    <title type="html">&lt;em&gt;Vec&lt;/em&gt;&amp;lt;T&amp;gt;</title>
  </entry>
  <entry>
    <id>tag:example.com,2024:c</id>
    <link href="https://example.com/c"/>
    <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Less <b>is</b> &lt; more</div></title>
  </entry>
</feed>
