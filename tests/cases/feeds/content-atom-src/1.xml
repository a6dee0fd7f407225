<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:a</id>
    <link href="https://example.com/a"/>
    <title type="">Remote</title>
    <content type="html" src="https://example.com/a.html"> </content>
    <summary type="HTML">&lt;em&gt;Short&lt;/em&gt;</summary>
  </entry>
</feed>
