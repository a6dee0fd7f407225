use clap::Subcommand;

use super::print;
use crate::{app::App, ids::CredentialId, store::credentials::Kind};

#[derive(Subcommand)]
pub enum Command {
    /// Make a token and print it. It cannot be shown again
    Create {
        #[arg(long, value_name = "NAME")]
        user: String,
        /// What the token is for
        #[arg(long, default_value = "Command line")]
        name: String,
    },
    /// List a user's tokens: id, name, when made and when last used
    List {
        #[arg(long, value_name = "NAME")]
        user: String,
    },
    /// Revoke a token by the id that `list` shows
    Revoke {
        #[arg(long, value_name = "NAME")]
        user: String,
        id: i64,
    },
}

pub async fn run(app: &App, command: Command) -> anyhow::Result<()> {
    let accounts = &app.accounts;
    let (Command::Create { user, .. } | Command::List { user } | Command::Revoke { user, .. }) =
        &command;
    let user = accounts.named(user).await?;
    match command {
        Command::Create { name, .. } => {
            print(&format!(
                "{}\n",
                accounts.issue_token(&user, &name).await?.secret
            ))?;
        }
        Command::List { .. } => {
            for token in accounts.credentials(user.id, Kind::Token).await? {
                let created = String::from(token.created);
                let used = token.last_used.map_or("never".to_owned(), String::from);
                print(&format!(
                    "{}\t{}\t{created}\t{used}\n",
                    token.id, token.name
                ))?;
            }
        }
        Command::Revoke { id, .. } => {
            accounts
                .revoke(user.id, Kind::Token, CredentialId(id))
                .await?
        }
    }
    Ok(())
}
