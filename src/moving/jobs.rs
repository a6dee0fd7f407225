//! Imports that a server runs in the background, so that they outlast a request. They are known
//! only to this process: after a restart, an import is simply run again.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Progress, Source, import};
use crate::{
    app::App,
    error::{Error, Result},
    ids::UserId,
};

const INTERNAL: &str = "The server could not go on. Its log has the cause.";

/// Each user's latest.
#[derive(Default)]
pub struct Jobs(Mutex<HashMap<UserId, Job>>);

#[derive(Clone, Default, Serialize, ToSchema)]
#[schema(as = Import)]
pub struct Job {
    running: bool,
    /// Why it stopped early. What it had imported by then stays.
    #[schema(required)]
    error: Option<String>,
    #[serde(flatten)]
    progress: Progress,
}

/// The right to run a user's one import. Dropping it ends the job.
pub struct Turn {
    app: Arc<App>,
    user: UserId,
    started: bool,
}

impl Jobs {
    pub fn latest(&self, user: UserId) -> Option<Job> {
        self.0.lock().get(&user).cloned()
    }

    /// Taken before an upload or a login, so that those come one at a time too.
    pub fn turn(app: &Arc<App>, user: UserId) -> Result<Turn> {
        let mut jobs = app.imports.0.lock();
        if jobs.get(&user).is_some_and(|job| job.running) {
            let advice = "An import of yours is still running. Wait until it has ended.";
            return Err(Error::Conflict(advice.into()));
        }
        jobs.entry(user)
            .insert_entry(Job::default())
            .get_mut()
            .running = true;
        Ok(Turn {
            app: app.clone(),
            user,
            started: false,
        })
    }
}

impl Turn {
    pub fn start(mut self, source: Source) -> Job {
        self.started = true;
        let job = self.app.imports.latest(self.user).unwrap_or_default();
        tokio::spawn(async move {
            let report = |progress: &Progress| self.update(|job| job.progress = progress.clone());
            let outcome = import(&self.app, self.user, source, report).await;
            self.update(|job| match outcome {
                Ok(summary) => (job.progress.summary, job.progress.share) = (summary, Some(1.0)),
                Err(Error::Internal(cause)) => {
                    tracing::error!("an import failed: {cause:#}");
                    job.error = Some(INTERNAL.into());
                }
                Err(error) => job.error = Some(error.to_string()),
            });
        });
        job
    }

    fn update(&self, change: impl FnOnce(&mut Job)) {
        change(self.app.imports.0.lock().entry(self.user).or_default());
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if !self.started {
            self.app.imports.0.lock().remove(&self.user);
            return;
        }
        self.update(|job| {
            job.running = false;
            if std::thread::panicking() {
                job.error = Some(INTERNAL.into());
            }
        });
    }
}
