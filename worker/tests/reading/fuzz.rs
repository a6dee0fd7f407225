//! Seeded mutation of known inputs. `ROARFEED_FUZZ_ROUNDS` makes a run longer.

use std::panic::{RefUnwindSafe, catch_unwind};

use fastrand::Rng;
use roarfeed_worker::document::{self, Item, Recognised, Unreadable};
use roarfeed_worker::{opml, page};

const PIECES: &str = "< > </ /> & ; \" ' = : / # ? + - . , ( ) T Z 0 24 99999999999 é 🌱 “ ” \u{a0} \0 \r \n \\ \\ud83c { } [ ] \
    <![CDATA[ ]]> <!-- --> <?xml &#0; &#x1b; &#55356; &#xDF31; &lt; &amp; &nbsp; @ a@b.cd xml:base= type=xhtml mode=base64 \
    <item> </item> <entry> <title> </title> <description> </description> <link> <author> <media:content <outline </outline> \
    <p> </p> <a href= </a> <b> <div> </div> <li> <table> <tr> <td> </table> <math> <mi> </math> <svg> <noscript> <script> \
    <style> <iframe <img src= srcset= data-src= onerror= javascript: data: //x/ http://";

fn fuzz(seeds: &[Vec<u8>], check: impl Fn(&[u8]) + RefUnwindSafe) {
    let rounds = std::env::var("ROARFEED_FUZZ_ROUNDS").map_or(1000, |text| text.parse().unwrap());
    let pieces: Vec<_> = PIECES.split(' ').chain([" "; 10]).collect();
    for round in 0..rounds {
        let mut rng = Rng::with_seed(round);
        let mut input = rng.choice(seeds).unwrap().clone();
        for _ in 0..rng.usize(1..12) {
            let start = rng.usize(..=input.len());
            let end = input
                .len()
                .min(start + rng.choice([0, 0, 0, 1, 5, 40]).unwrap());
            let donor = rng.choice(seeds).unwrap();
            let new = match rng.u8(..8) {
                0 => vec![rng.u8(..)],
                1 => donor
                    .iter()
                    .skip(rng.usize(..=donor.len()))
                    .take(rng.usize(..80))
                    .copied()
                    .collect(),
                _ => (0..rng.usize(..4))
                    .flat_map(|_| rng.choice(&pieces).unwrap().bytes())
                    .collect(),
            };
            input.splice(start..end, new);
        }
        let passed = catch_unwind(|| check(&input)).is_ok();
        assert!(
            passed,
            "round {round}: {:?}",
            String::from_utf8_lossy(&input)
        );
    }
}

fn cases(kind: &str) -> Vec<Vec<u8>> {
    let entries = |folder| {
        std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/cases")
        .join(kind);
    let mut paths: Vec<_> = entries(root)
        .flat_map(entries)
        .filter(|path| !path.ends_with("expect.json"))
        .collect();
    paths.sort();
    paths
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .collect()
}

/// In sanitised HTML, every `<` opens a tag and every other `"` opens a value.
fn assert_inert(html: &str) {
    for tag in html
        .split('<')
        .skip(1)
        .map(|rest| rest.split('>').next().unwrap())
    {
        let active = ["script", "style", "iframe", "svg", "noscript", "!"];
        assert!(!active.iter().any(|name| tag.starts_with(name)), "{html}");
        let parts: Vec<_> = tag.split('"').collect();
        for [name, value] in parts.as_chunks().0 {
            assert!(!name.contains(" on") && !name.contains(" style"), "{html}");
            if name.ends_with(" href=") || name.ends_with(" src=") {
                let safe = [
                    "http://",
                    "https://",
                    "#user-content-",
                    "mailto:",
                    "data:image/",
                ];
                assert!(safe.iter().any(|start| value.starts_with(start)), "{html}");
            }
        }
    }
}

#[test]
fn feeds() {
    fuzz(&cases("feeds"), |body| {
        page::links(body, None, &crate::address());
        let items = match document::parse(body, None, &crate::address()) {
            Ok(document) => document.items,
            Err(error) => return assert_ne!(error, Unreadable::ParserFailed),
        };
        let verdicts = document::recognise(&items, (0..).zip(items.iter().map(Item::identity)));
        for ((seq, item), verdict) in (0..).zip(&items).zip(verdicts) {
            assert_eq!(verdict, Recognised::Unchanged(seq));
            let post = item.clean();
            assert_inert(&post.content);
            assert!(!format!("{post:?}").contains("secret"));
            assert!(!post.title.contains(char::is_control) && post.excerpt.chars().count() <= 200);
        }
    });
}

#[test]
fn bodies() {
    let seeds = [
        "",
        "<p><a href='/a#b' id=b>A</a><img src=a.png srcset='a.png 1x, b.png 2x'></p>",
    ];
    fuzz(&seeds.map(Vec::from), |html| {
        assert_inert(&document::sanitise(
            &String::from_utf8_lossy(html),
            Some(&crate::address()),
        ));
    });
}

#[test]
fn dates() {
    let seeds: Vec<_> = crate::dates::ONE_MOMENT
        .iter()
        .map(|&text| text.into())
        .collect();
    fuzz(&seeds, |text| {
        let date = htmlize::escape_text(String::from_utf8_lossy(text));
        let published =
            crate::post(&format!("<title>A</title><pubDate>{date}</pubDate>")).published;
        assert!(published.is_none_or(|time| time > 0));
    });
}

#[test]
fn subscription_lists() {
    fuzz(&cases("opml"), |bytes| {
        if let Ok(first) = opml::read(bytes) {
            let second = opml::read(opml::write(&first.outlines).as_bytes()).unwrap();
            assert_eq!((second.outlines, second.problems), (first.outlines, vec![]));
        }
    });
}
