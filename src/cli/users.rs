use anyhow::Context;
use clap::{Args, Subcommand};

use super::{passwords, print};
use crate::app::App;

#[derive(Subcommand)]
pub enum Command {
    /// Add a user
    Add {
        name: String,
        /// Let this user manage the others
        #[arg(long)]
        admin: bool,
        #[command(flatten)]
        password: Password,
    },
    /// List users
    List,
    /// Set a user's password, and log their browsers out
    Passwd {
        name: String,
        #[command(flatten)]
        password: Password,
    },
    /// Remove a user, with everything that was theirs alone
    Remove { name: String },
}

#[derive(Args)]
pub struct Password {
    /// Read the password from the first line of standard input instead of asking
    #[arg(long)]
    password_stdin: bool,
}

pub async fn run(app: &App, command: Command) -> anyhow::Result<()> {
    let accounts = &app.accounts;
    match command {
        Command::Add {
            name,
            admin,
            password,
        } => {
            let password = passwords::new(password.password_stdin)?;
            let name = accounts.add(&name, password.as_deref(), admin).await?.name;
            match password {
                Some(_) => eprintln!("Added {name}."),
                None => eprintln!(
                    "Added {name} with no password, so only tokens work. `roarfeed user passwd` sets one."
                ),
            }
        }
        Command::List => {
            for user in accounts.list().await? {
                print(&format!(
                    "{}{}\n",
                    user.name,
                    if user.admin { "\tadmin" } else { "" }
                ))?;
            }
        }
        Command::Passwd { name, password } => {
            let user = accounts.named(&name).await?;
            let password =
                passwords::new(password.password_stdin)?.context(passwords::NOBODY_TO_ASK)?;
            accounts.set_password(user.id, &password, None).await?;
            eprintln!("Changed the password of {}.", user.name);
        }
        Command::Remove { name } => {
            let user = accounts.named(&name).await?;
            accounts.remove(user.id).await?;
            eprintln!("Removed {}.", user.name);
        }
    }
    Ok(())
}
