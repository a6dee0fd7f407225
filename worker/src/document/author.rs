use feed_rs::model::Person;

use crate::markup::one_line;

const MAX_NAME: usize = 200;
const MAX_NAMES: usize = 10;

/// The authors in one line. An email address stands in only where nobody has a name.
pub fn names(people: &[Person]) -> Option<String> {
    let given = people.iter().filter_map(|person| person.name.as_deref());
    let (mut names, mut addresses) = (Vec::new(), Vec::new());
    for text in given.take(MAX_NAMES).map(|text| one_line(text, MAX_NAME)) {
        let (name, address) = split(&text);
        addresses.extend(address.map(str::to_owned));
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        addresses.into_iter().next()
    } else {
        Some(names.join(", "))
    }
}

/// The name and the address in `address (Name)`, `Name <address>` and the like.
fn split(text: &str) -> (String, Option<&str>) {
    let in_address =
        |character: char| character.is_ascii_alphanumeric() || "@._%+-:".contains(character);
    let is_address = |word: &&str| {
        word.split_once('@').is_some_and(|(user, host)| {
            !user.is_empty() && host.contains('.') && !host.contains('@')
        })
    };
    let Some(address) = text
        .split(|character| !in_address(character))
        .find(is_address)
    else {
        return (text.to_owned(), None);
    };
    let (before, after) = text.split_once(address).unwrap_or_default();
    let before = before.trim_end_matches([' ', '<', '(', '[', '（', ',', '-']);
    let after = after.trim_start_matches([' ', '>', ')', ']', '）', ',', '-']);
    let name = if before.is_empty() { after } else { before };
    let unwrapped = [('(', ')'), ('（', '）'), ('"', '"'), ('<', '>')]
        .iter()
        .find_map(|&(open, close)| name.strip_prefix(open)?.strip_suffix(close));
    (
        unwrapped.unwrap_or(name).trim().to_owned(),
        Some(address.trim_start_matches("mailto:")),
    )
}
