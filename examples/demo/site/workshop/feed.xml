<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/">
  <channel>
    <title>Sample Workshop</title>
    <link>{{site}}/workshop/</link>
    <description>Sample posts on small programs</description>
    <image><url>{{site}}/workshop/icon.svg</url><title>Sample Workshop</title><link>{{site}}/workshop/</link></image>

    <item>
      <title>Sixty-four answers in one number</title>
      <link>{{site}}/workshop/bitmaps</link>
      <dc:creator>The Workshop desk</dc:creator>
      <dc:date>{{3 hours ago}}</dc:date>
      <media:thumbnail url="{{site}}/workshop/bits.svg"/>
      <description><![CDATA[
        <p>When a question has only the answers yes and no, one bit will hold it, and a machine word
        will hold sixty-four. Sets of small numbers then become arithmetic.</p>
        <img src="{{site}}/workshop/bits.svg" width="800" height="450" alt="Rows of lit and unlit squares">
<pre><code class="language-rust">/// Bit `n` of each set stands for chapter `n`.
fn chapters_left(published: u64, finished: u64) -&gt; u32 {
    (published &amp; !finished).count_ones()
}

assert_eq!(chapters_left(0b1111_1111, 0b0001_0111), 4);</code></pre>
        <p>There is no loop, and on most processors <code>count_ones</code> can be one instruction.</p>
        <table>
          <thead><tr><th>In words</th><th>In sets</th><th>In bits</th></tr></thead>
          <tbody>
            <tr><td>In either</td><td>A ∪ B</td><td><code>a | b</code></td></tr>
            <tr><td>In both</td><td>A ∩ B</td><td><code>a &amp; b</code></td></tr>
            <tr><td>In the first only</td><td>A ∖ B</td><td><code>a &amp; !b</code></td></tr>
          </tbody>
        </table>
      ]]></description>
    </item>

    <item>
      <title>Turn the page with a bookmark, not a page number</title>
      <link>{{site}}/workshop/keysets</link>
      <dc:creator>The Workshop desk</dc:creator>
      <dc:date>{{28 hours ago}}</dc:date>
      <description><![CDATA[
        <p><code>OFFSET 10000</code> asks a database to find ten thousand rows and throw them away.
        If a row arrives meanwhile, you also see one twice. Say where you stopped instead:</p>
<pre><code class="language-sql">SELECT id, title FROM letters
WHERE (sent, id) &lt; (:last_sent, :last_id)
ORDER BY sent DESC, id DESC
LIMIT 50;</code></pre>
        <p>With an index on both columns, the last page costs what the first did.</p>
      ]]></description>
    </item>

    <item>
      <title>Ten guesses for a thousand commits</title>
      <link>{{site}}/workshop/bisect</link>
      <dc:creator>The Workshop desk</dc:creator>
      <dc:date>{{100 hours ago}}</dc:date>
      <description><![CDATA[
        <p>It worked in spring and it fails today. Try the commit halfway between, and half the
        suspects go home. Git will even do the trying:</p>
<pre><code class="language-sh">git bisect start HEAD v1.0
git bisect run ./check</code></pre>
        <p>Press <kbd>Enter</kbd> and put the kettle on.</p>
      ]]></description>
    </item>
  </channel>
</rss>
