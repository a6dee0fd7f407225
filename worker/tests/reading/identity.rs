//! An item is written `guid link title day text`, with `-` for a part that it lacks.

use roarfeed_worker::document::{Identity, Recognised, recognise};

/// Polls each document in turn, and checks what becomes of its items, given oldest first: `+` is
/// new, `=0` is post 0 unchanged, and `~0` is post 0 edited.
#[track_caller]
fn check(polls: &[(&[&str], &str)]) {
    let mut store = Vec::new();
    for (items, expected) in polls {
        assert_eq!(poll(&mut store, items), *expected, "{items:?}");
        let again = poll(&mut store, items);
        assert!(
            !again.contains(['+', '~']),
            "a second look at {items:?} gave {again}"
        );
    }
}

fn poll(store: &mut Vec<Vec<u8>>, items: &[&str]) -> String {
    let channel: String = items.iter().rev().map(|parts| item(parts)).collect();
    let document = crate::parse(&crate::rss(&channel)).unwrap();
    let known = store
        .iter()
        .map(|bytes| Identity::from_bytes(bytes).unwrap());
    let verdicts = recognise(&document.items, (0..).zip(known));
    let apply = |(item, verdict): (&roarfeed_worker::document::Item, _)| match verdict {
        Recognised::New => {
            store.push(item.identity().to_bytes());
            "+".to_owned()
        }
        Recognised::Edited(seq) => {
            store[seq as usize] = item.identity().to_bytes();
            format!("~{seq}")
        }
        Recognised::Reidentified(seq) => {
            store[seq as usize] = item.identity().to_bytes();
            format!("={seq}")
        }
        Recognised::Unchanged(seq) => format!("={seq}"),
    };
    document
        .items
        .iter()
        .zip(verdicts)
        .map(apply)
        .collect::<Vec<_>>()
        .join(" ")
}

fn item(parts: &str) -> String {
    let fields = ["guid", "link", "title", "pubDate", "description"]
        .into_iter()
        .zip(parts.split(' '));
    let field = |(name, value)| match (name, value) {
        (_, "-") => String::new(),
        ("pubDate", day) => format!("<pubDate>{day} Mar 2024</pubDate>"),
        _ => format!("<{name}>{value}</{name}>"),
    };
    format!("<item>{}</item>", fields.map(field).collect::<String>())
}

#[test]
fn any_one_part_may_change() {
    for (before, after, expected) in [
        ("g /a A 1 x", "h /a A 1 x", "=0"),
        ("g /a A 1 x", "- /a A 1 x", "=0"),
        ("g /a A 1 x", "g /a A 2 x", "=0"),
        ("g /a A 1 x", "g /b A 1 x", "~0"),
        ("g /a A 1 x", "g /a B 1 x", "~0"),
        ("g /a A 1 x", "g /a A 1 y", "~0"),
        ("- /a A 1 x", "- /a A 2 x", "=0"),
        ("- /a A 1 x", "- /b A 1 x", "~0"),
        ("- /a A - x", "- /b A - x", "~0"),
        ("- /a A - x", "- /a B - x", "~0"),
        ("- /a A - x", "- /a A - y", "~0"),
        ("- - A 1 x", "- - B 1 x", "~0"),
        ("- - A 1 x", "- - A 1 y", "~0"),
        ("- /a?utm_id=1 A 1 x", "- /a?utm_id=2 A 1 x", "=0"),
    ] {
        check(&[(&[before], "+"), (&[after], expected)]);
    }
}

#[test]
fn several_parts_may_change_while_enough_stay() {
    for (before, after) in [
        ("g /a A 1 x", "g /a B 2 y"),
        ("g - A - x", "g - B - y"),
        ("http://a/ /a A 1 x", "https://a/ /a B 2 y"),
        ("g /a A 1 x", "h /a B 1 x"),
        ("g /a A 1 x", "h /a A 1 y"),
        ("g /a A 1 x", "h /b A 1 x"),
        ("- /a A 1 x", "- /a B 1 y"),
    ] {
        check(&[(&[before], "+"), (&[after], "~0")]);
    }
}

#[test]
fn a_post_that_has_left_the_document_is_not_overwritten() {
    for (before, after) in [
        ("g /a A 1 x", "g /b B 2 y"),
        ("g /a A - x", "g /b B - y"),
        ("g /a A 1 x", "h /a B 1 y"),
        ("g /a A 1 x", "h /a A 2 y"),
        ("g /a A - x", "h /a A - y"),
        ("g /a A 1 x", "h /b A 1 y"),
        ("g /a A 1 x", "h /b B 1 x"),
        ("- /a A 1 x", "- /a A 2 y"),
        ("- /a A - x", "- /a B - y"),
        ("- - A - x", "- - A - y"),
        ("g - A 1 -", "h - A 2 -"),
        ("- - - 1 x", "- - - 1 y"),
    ] {
        check(&[(&[before], "+"), (&[after], "+"), (&[before], "=0")]);
    }
}

#[test]
fn an_edit_that_is_reverted_is_an_edit() {
    check(&[
        (&["g /a A 1 x"], "+"),
        (&["g /a B 1 y"], "~0"),
        (&["g /a A 1 x"], "~0"),
    ]);
}

#[test]
fn a_reused_guid_follows_its_link() {
    check(&[
        (&["g /a A 1 x"], "+"),
        (&["g /b B 2 y"], "+"),
        (&["g /b C 3 z"], "~1"),
    ]);
}

#[test]
fn guids_may_be_positions() {
    check(&[
        (&["2 /a A 1 x", "1 /b B 1 y"], "+ +"),
        (&["2 /b B 1 y", "1 /c C 1 z"], "=1 +"),
        (&["2 /c C 1 z", "1 /d D 1 w"], "=2 +"),
    ]);
}

#[test]
fn guids_and_dates_may_change_on_every_poll() {
    check(&[
        (&["g1 /a A 1 x", "h1 /b B 1 y"], "+ +"),
        (&["g2 /a A 2 x", "h2 /b B 2 y", "i2 /c C 2 z"], "=0 =1 +"),
        (&["g3 /a A 3 x", "h3 /b B 3 w", "i3 /c D 3 z"], "=0 ~1 ~2"),
    ]);
}

#[test]
fn a_notice_that_recurs_is_new_each_time() {
    for [first, second, third] in [
        ["g /a A 1 x", "h /a A 2 x", "i /a A 3 x"],
        ["g /a A 1 x", "h /b B 2 y", "i /a A 3 x"],
        ["- - - 1 x", "- - - 2 y", "- - - 3 x"],
        ["g /a A - x", "h /a A - x", "i /a A - x"],
    ] {
        check(&[(&[first, second], "+ +"), (&[second, third], "=1 +")]);
    }
}

#[test]
fn a_bare_note_may_be_corrected() {
    check(&[
        (&["- - - 1 x", "- - - 2 y"], "+ +"),
        (&["- - - 1 x", "- - - 2 z"], "=0 ~1"),
    ]);
}

#[test]
fn a_site_may_move() {
    check(&[
        (&["g /a A 1 x", "h /b B 2 y"], "+ +"),
        (&["i /c A 1 z", "j /d B 2 w"], "~0 ~1"),
    ]);
}

#[test]
fn one_shared_title_and_date_is_no_move() {
    check(&[
        (&["g /a A 1 x", "h /b B 2 y"], "+ +"),
        (&["i /c B 2 z", "j /d C 3 w"], "+ +"),
    ]);
}

#[test]
fn changes_in_successive_polls_do_not_add_up() {
    for [first, second, third] in [
        ["g /a A 1 x", "h /a A 1 x", "h /a B 1 y"],
        ["- /a A 1 x", "- /a A 2 x", "- /a A 2 y"],
    ] {
        check(&[(&[first], "+"), (&[second], "=0"), (&[third], "~0")]);
    }
}
