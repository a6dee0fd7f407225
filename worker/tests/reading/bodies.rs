use roarfeed_worker::document::{plain_text, sanitise};
use url::Url;

fn clean(html: &str) -> String {
    let base = Url::parse("https://example.com/posts/pond/").unwrap();
    sanitise(html, Some(&base)).replace(r#" rel="noopener noreferrer""#, "")
}

#[track_caller]
fn check(pairs: &[(&str, &str)]) {
    for (html, expected) in pairs {
        assert_eq!(clean(html), *expected, "{html}");
    }
}

#[test]
fn what_readers_want_is_kept() {
    for html in [
        r#"<figure><img src="https://example.com/a.png" alt="a &amp; b" width="640"><figcaption>A</figcaption></figure>"#,
        r#"<picture><source srcset="https://example.com/w_1,h_2/a.avif 1x, https://example.com/b.avif 2x" type="image/avif"><img src="https://example.com/a.png"></picture>"#,
        r#"<table><caption>T</caption><thead><tr><th scope="col">A</th></tr></thead><tbody><tr><td colspan="2"><table><tbody><tr><td>B</td></tr></tbody></table></td></tr></tbody></table>"#,
        "<pre><code>if a &lt; b {\n    c &amp;&amp; d\n}</code></pre>",
        r#"<math display="block"><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac><mo>=</mo></math>"#,
        r#"<p dir="rtl" lang="ar">مرحبا</p><ol start="3"><li>A<ul><li>B</li></ul></li></ol>"#,
        r#"<video poster="https://example.com/p.jpg" controls="" preload="none"><source src="https://example.com/v.mp4" type="video/mp4"><track src="https://example.com/v.vtt" kind="captions"></video>"#,
        r#"<img src="data:image/png;base64,AAAA"><a href="mailto:desk@example.com">Write</a>"#,
    ] {
        assert_eq!(clean(html), html);
    }
}

#[test]
fn active_content_goes() {
    check(&[
        (
            r#"<p style="color:red" class="x" onclick="f()">A</p>"#,
            "<p>A</p>",
        ),
        ("<SCRIPT>if (a<b) f('<p>')</SCRIPT>A<style>p{}", "A"),
        (
            "<form><input name=a><select><option>B</select><textarea>C</textarea></form>A",
            "A",
        ),
        (
            "<svg><script>f()</script><text>B</text></svg><base href=//example.org><link rel=stylesheet>A",
            "A",
        ),
        (
            r#"<a href="java&#9;script:f()">A</a><a href="data:text/html,B">B</a>"#,
            "<a>A</a><a>B</a>",
        ),
        (
            r#"<img src="data:image/svg+xml;base64,AAAA"><img srcset="javascript:f() 1x">"#,
            "",
        ),
        (
            "<math><mtext><table><style><img src=x onerror=f()></style></table></mtext></math>",
            "<math><mtext> </mtext></math>",
        ),
        (
            "<audio src=a.mp3 autoplay preload=auto></audio>",
            r#"<audio src="https://example.com/posts/pond/a.mp3" controls="" preload="none"></audio>"#,
        ),
    ]);
}

#[test]
fn tracking_goes() {
    check(&[
        (
            r#"<img src="a.gif" width="1px" height="1"><img src="b.gif" height="0">"#,
            "",
        ),
        (
            r#"<img src="a.gif" style="width:1px !important; HEIGHT: 1px"><img src="b.gif" style="display: none">"#,
            "",
        ),
        (
            r#"<img src="https://pixel.wp.com/b.gif"><iframe src="/count" width="0" height="0"></iframe>"#,
            "",
        ),
        (
            r#"<a href="/a?utm_medium=rss&amp;q=a%20b" ping="/p">A</a>"#,
            r#"<a href="https://example.com/a?q=a%20b">A</a>"#,
        ),
    ]);
}

#[test]
fn lazy_images_load_once() {
    check(&[
        (
            r#"<img src="/blank.gif" data-lazy-src="/a.png"><noscript><img src="/a.png"></noscript>"#,
            r#"<img src="https://example.com/a.png">"#,
        ),
        (
            r#"<img class="lazy"><noscript><img src="/a.png"></noscript>"#,
            r#"<img src="https://example.com/a.png">"#,
        ),
        (
            r#"<img data-srcset="/a.png, /b.png 2x">"#,
            r#"<img srcset="https://example.com/a.png, https://example.com/b.png 2x">"#,
        ),
    ]);
}

#[test]
fn players_become_links() {
    check(&[
        (
            r#"<iframe src="//www.youtube-nocookie.com/embed/abc?rel=0" title="A <talk>">Old browser</iframe>"#,
            r#"<p><a href="https://www.youtube.com/watch?v=abc">A &lt;talk&gt; (www.youtube-nocookie.com)</a></p>"#,
        ),
        (
            r#"<iframe src="/map"/>A"#,
            r#"<p><a href="https://example.com/map">Embedded content (example.com)</a></p>A"#,
        ),
        (
            r#"<iframe src="javascript:f()" srcdoc="<p>B"></iframe>"#,
            "",
        ),
    ]);
}

#[test]
fn footnotes_work_without_taking_the_page_s_ids() {
    check(&[
        (
            r##"<a href="#n1" name="r1">1</a><p id="n1">A</p>"##,
            r##"<a href="#user-content-n1" id="user-content-r1">1</a><p id="user-content-n1">A</p>"##,
        ),
        (
            r#"<a href="/posts/pond/#n1">1</a><p id="n1">A</p>"#,
            r##"<a href="#user-content-n1">1</a><p id="user-content-n1">A</p>"##,
        ),
        (
            r#"<a href="/posts/pond/#comments">A</a>"#,
            r#"<a href="https://example.com/posts/pond/#comments">A</a>"#,
        ),
    ]);
}

#[test]
fn broken_markup_keeps_its_words() {
    check(&[
        (
            "<ul><li>A<li><b>B</ul></div>C",
            "<ul><li>A</li><li><b>B</b></li></ul>C",
        ),
        (
            "<table><tr><td>A<td>B<tr><td>C</table>",
            "<table><tbody><tr><td>A</td><td>B</td></tr><tr><td>C</td></tr></tbody></table>",
        ),
        ("<p>If a<b and 1 < 2</p>", "<p>If a&lt;b and 1 &lt; 2</p>"),
        ("Use <textarea> or <list>B</list>", "Use  or B"),
    ]);
    assert!(clean("<p><a href=/a><div>Card</div></a></p>").contains(r#"/a">Card</a>"#));
}

#[test]
fn without_a_base_relative_addresses_go() {
    assert_eq!(sanitise("<img src=a.png><q>A</q>", None), "<q>A</q>");
}

#[test]
fn plain_text_separates_blocks_but_not_words() {
    let html = "<h1>Sow</h1><p>be<em>an</em>s&nbsp;&amp;<br>peas</p><table><tr><td>1</td><td>&lt;2&gt;</td></tr></table>";
    assert_eq!(plain_text(&clean(html)), "Sow beans & peas 1 <2>");
}
