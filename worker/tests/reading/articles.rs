use roarfeed_worker::article::{self, NoArticle};

const SENTENCE: &str = "The tide came in over the flats, slowly at first, and then all at once. ";

fn extract(page: impl AsRef<[u8]>) -> Result<String, NoArticle> {
    let address = "https://ann:secret@site.test/2024/tides?key=secret".parse();
    article::extract(page.as_ref(), Some("text/html"), &address.unwrap())
}

fn paragraphs() -> String {
    format!("<p>{}</p>", SENTENCE.repeat(4)).repeat(4)
}

#[test]
fn the_article_is_kept_and_its_surroundings_are_not() {
    let text = paragraphs();
    let article = extract(format!(
        "<title>High water | The Almanac</title><script>track('<p>')</script><body>
         <nav><a href=/>Front page</a></nav>
         <main><h1>High water</h1>{text}<p hidden>Unseen</p><button>Share</button>
         <p onclick='steal()'><img data-src=chart.png src=blank.gif> See <a href=moon>the moon</a>,
         and <a href='javascript:steal()'>this</a>, for all the reasons why it happens.</p></main>
         <div class=sidebar><p>Buy our calendar, with a lighthouse for each month of the year.</div>"
    ));
    let article = article.unwrap();
    assert_eq!(article.matches(SENTENCE.trim()).count(), 16);
    for kept in [
        "https://site.test/2024/chart.png",
        "https://site.test/2024/moon",
    ] {
        assert!(article.contains(kept), "{kept} is not in {article}");
    }
    for gone in [
        "Front page",
        "High water",
        "Unseen",
        "Share",
        "calendar",
        "steal",
        "track",
        "secret",
        "class=",
    ] {
        assert!(!article.contains(gone), "{gone} is in {article}");
    }
}

#[test]
fn a_page_may_name_its_own_encoding_and_base() {
    for meta in [
        "charset=windows-1251",
        "http-equiv=Content-Type content='text/html; charset=cp1251'",
    ] {
        let head = format!("<meta {meta}><base href=/files/><body>{}<p>", paragraphs());
        let page = [head.as_bytes(), b"\xcc\xee\xf0\xe5 <img src=sea.png>"].concat();
        let article = extract(page).unwrap();
        assert!(article.contains("Море"), "{article}");
        assert!(
            article.contains("https://site.test/files/sea.png"),
            "{article}"
        );
    }
}

#[test]
fn a_page_without_an_article_gives_none() {
    for page in [
        "",
        "<div id=app></div><noscript>Please turn scripts on.</noscript>",
    ] {
        assert_eq!(extract(page), Err(NoArticle::NotFound));
    }
}

#[test]
fn any_depth_is_survived_and_a_huge_page_is_refused() {
    for opening in [
        "<div>",
        "<b>",
        "<table><tr><td>",
        "<ul><li>",
        "<x-y>",
        "<a href=a><div>",
    ] {
        let article = extract(opening.repeat(3_000) + &paragraphs());
        assert!(article.unwrap().contains(SENTENCE), "{opening}");
    }
    for page in ["<p>a".repeat(31_000), SENTENCE.repeat(30_000)] {
        assert_eq!(extract(page), Err(NoArticle::TooLarge));
    }
}
