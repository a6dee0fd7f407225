<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Example Notes</title>
  <entry>
    <id>tag:example.com,2024:a</id>
    <link href="https://example.com/a"/>
    <title>Prefixed</title>
    <summary type="xhtml" xmlns:h="http://www.w3.org/1999/xhtml"><h:div><h:p>One<h:br></h:br>two</h:p><details xmlns="http://www.w3.org/1999/xhtml"><summary>More</summary>End</details></h:div></summary>
  </entry>
</feed>
