//! Getting a password from a person or a script.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};
use rpassword::prompt_password;

pub const NOBODY_TO_ASK: &str = "there is no terminal to ask on: use --password-stdin";

/// One to be set, so a person types it twice. `None` if there is nobody to ask.
pub fn new(from_stdin: bool) -> Result<Option<String>> {
    if from_stdin {
        return first_line().map(Some);
    }
    if !io::stdin().is_terminal() {
        return Ok(None);
    }
    let password = prompt_password("Password: ")?;
    ensure!(
        password == prompt_password("Again: ")?,
        "the two passwords differ"
    );
    Ok(Some(password))
}

pub fn existing(from_stdin: bool, prompt: &str) -> Result<String> {
    if from_stdin {
        return first_line();
    }
    ensure!(io::stdin().is_terminal(), NOBODY_TO_ASK);
    Ok(prompt_password(prompt)?)
}

fn first_line() -> Result<String> {
    let line = io::stdin().lines().next().transpose();
    Ok(line
        .context("cannot read the password")?
        .unwrap_or_default())
}
