//! Nested folders under flat names, such as `Tech › Rust`, for protocols that do not nest.

pub const SEPARATOR: &str = " › ";

/// The names of the folders that a flat name stands for, from the top down.
pub fn folder_path(name: &str) -> Vec<String> {
    let unescape = |name| change_arrows(name, |word| word.replacen("››", "›", 1));
    name.split(SEPARATOR).map(unescape).collect()
}

/// One more `›` in each word that is made of them keeps a name from holding the separator.
pub fn escape(name: &str) -> String {
    change_arrows(name, |word| format!("{word}›"))
}

fn change_arrows(name: &str, change: impl Fn(&str) -> String) -> String {
    let words =
        name.split(' ').map(
            |word| match !word.is_empty() && word.chars().all(|c| c == '›') {
                true => change(word),
                false => word.to_owned(),
            },
        );
    Vec::from_iter(words).join(" ")
}
