//! A database, and the processes that run on it.

use std::{
    ops::Deref,
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use super::Client;

const BINARY: &str = env!("CARGO_BIN_EXE_roarfeed");
pub const PASSWORD: &str = "correct horse battery";

pub struct Instance {
    directory: TempDir,
    variables: Vec<(String, String)>,
}

pub struct Output {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    stdout: Lines<BufReader<ChildStdout>>,
}

pub struct Server {
    instance: Instance,
    pub process: Process,
    /// Such as `http://127.0.0.1:41234`.
    pub address: String,
}

impl Instance {
    /// It may fetch from loopback.
    pub fn new() -> Self {
        Self {
            directory: TempDir::new().unwrap(),
            variables: Vec::new(),
        }
        .with("ROARFEED_LISTEN", "127.0.0.1:0")
        .with("ROARFEED_ALLOW_NETWORKS", "127.0.0.0/8")
    }

    pub fn with(self, variable: &str, value: &str) -> Self {
        let mut instance = self.without(variable);
        instance.variables.push((variable.into(), value.into()));
        instance
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.variables.retain(|(name, _)| name != variable);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn database(&self) -> PathBuf {
        self.path("roarfeed.db")
    }

    /// For what no interface shows, and for moving stored times.
    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.database()).unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output.
    pub async fn run(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments, b"").await;
        assert!(output.success, "{arguments:?}: {}", output.stderr);
        output.stdout
    }

    pub async fn try_run(&self, arguments: &[&str], input: &[u8]) -> Output {
        Self::output_of(self.command(arguments), input).await
    }

    /// Runs a command that cannot write past 64 KiB of any file, as if the disk were full.
    #[cfg(unix)]
    pub async fn run_with_small_files(&self, arguments: &[&str]) -> Output {
        let mut shell = self.program("/bin/sh");
        shell.args(["-c", r#"ulimit -f 128 && exec "$0" "$@""#, BINARY]);
        shell.args(arguments);
        Self::output_of(shell, b"").await
    }

    async fn output_of(mut command: Command, input: &[u8]) -> Output {
        let mut child = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command may exit without reading it all.
        let _ = child.stdin.take().unwrap().write_all(input).await;
        let output = child.wait_with_output().await.unwrap();
        Output {
            success: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts a command that keeps running. Its standard error goes to [`Self::log`].
    pub fn spawn(&self, arguments: &[&str]) -> Process {
        let log = std::fs::File::options()
            .append(true)
            .create(true)
            .open(self.path("log"));
        let mut child = self
            .command(arguments)
            .stderr(log.unwrap())
            .spawn()
            .unwrap();
        Process {
            stdout: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// Polls every feed once.
    pub async fn refresh(&self) {
        self.run(&["refresh"]).await;
    }

    /// `arguments` start with `serve`.
    pub async fn serve(self, arguments: &[&str]) -> Server {
        let mut process = self.spawn(arguments);
        let address = process.line_after("Listening on ").await;
        let address = address.unwrap_or_else(|| panic!("the server stopped: {}", self.log()));
        Server {
            instance: self,
            process,
            address: address.trim_end_matches('/').to_owned(),
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    fn program(&self, path: &str) -> Command {
        let mut command = Command::new(path);
        command
            .env_clear()
            .env("ROARFEED_DATABASE", self.database());
        command.envs(self.variables.iter().cloned());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        command
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("Roarfeed's log:\n{}", self.log());
        }
    }
}

impl Process {
    /// The rest of the next line of standard output that starts with `prefix`.
    pub async fn line_after(&mut self, prefix: &str) -> Option<String> {
        while let Some(line) = self.stdout.next_line().await.unwrap() {
            if let Some(rest) = line.strip_prefix(prefix) {
                return Some(rest.to_owned());
            }
        }
        None
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    /// Sends SIGTERM and waits.
    pub async fn terminate(&mut self) -> ExitStatus {
        let kill = format!("kill -TERM {}", self.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .await
                .unwrap()
                .success()
        );
        self.child.wait().await.unwrap()
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }
}

impl Server {
    /// A server that polls only when the test calls `refresh`.
    pub async fn start() -> Self {
        Instance::new().serve(&["serve", "--no-worker"]).await
    }

    /// Kills the server, as a power cut would, and starts another on the same database.
    pub async fn restart(self) -> Self {
        self.restart_as(&["serve", "--no-worker"]).await
    }

    pub async fn restart_as(mut self, arguments: &[&str]) -> Self {
        self.process.kill().await;
        self.instance.serve(arguments).await
    }

    /// A client of this server, with the token of another's.
    pub fn as_holder_of(&self, client: &Client) -> Client {
        self.anonymous().with_token(client.token.as_ref().unwrap())
    }

    /// Adds a user with no password, and returns a client that holds a token of theirs.
    pub async fn user(&self, name: &str) -> Client {
        self.run(&["user", "add", name]).await;
        self.client_of(name).await
    }

    pub async fn client_of(&self, name: &str) -> Client {
        let token = self.run(&["token", "create", "--user", name]).await;
        self.anonymous().with_token(token.trim())
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.address)
    }
}

impl Deref for Server {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}
