<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
  <title>Example Notes</title>
  <link>https://example.com/</link>
  <item>
    <title>About RSS</title>
    <link>https://example.com/a</link>
    <description><![CDATA[<p>Rock &amp; roll</p><script>// <![CDATA[
      start(); // ]]&gt;</script><p>After &lt;b&gt;</p>]]></description>
  </item>
  <item>
    <title>More about RSS</title>
    <link>https://example.com/b</link>
    <description><![CDATA[<p>Before &lt;i&gt;</p><item><description>A</description></item><item><description><![CDATA[B]]]]><![CDATA[></description></item><p>The end</p>]]></description>
  </item>
</channel>
</rss>
