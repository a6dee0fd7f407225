//! Reads `requests.txt`, whose first lines give its format.

const TEXT: &str = include_str!("requests.txt");

pub struct Round {
    pub once: bool,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub is_shown: bool,
    pub caller: &'static str,
    /// A method, a path and perhaps a body; or a command's arguments.
    pub request: &'static str,
    /// What the reply sets and must say.
    pub clauses: &'static str,
}

pub fn rounds() -> Vec<Round> {
    let round = |paragraph: &'static str| Round {
        once: paragraph.starts_with("once\n"),
        steps: paragraph.lines().filter_map(Step::parse).collect(),
    };
    TEXT.split("\n\n").map(round).collect()
}

/// Whether a line times this route of `/api/v1` or this command, or says why not.
pub fn covers(name: &str) -> bool {
    let wanted = outline(name);
    let skipped = TEXT
        .lines()
        .filter_map(|line| Some(line.strip_prefix("skip ")?.split_once(':')?.0));
    let is_timed = |step: &Step| match step.caller {
        _ if !step.is_shown => false,
        "cli" => outline(step.request).starts_with(&wanted),
        "greader" | "fever" | "web" | "script" => false,
        _ => {
            let route = step.request.split([' ', '?']).take(2);
            outline(&Vec::from_iter(route).join(" ")) == wanted
        }
    };
    skipped.map(outline).any(|skipped| skipped == wanted)
        || rounds().iter().flat_map(|round| &round.steps).any(is_timed)
}

/// Words and segments, with all `{names}` alike.
fn outline(name: &str) -> Vec<String> {
    let part = |part: &str| if part.starts_with('{') { "{}" } else { part }.to_owned();
    name.split([' ', '/']).map(part).collect()
}

impl Step {
    fn parse(line: &'static str) -> Option<Self> {
        let (is_shown, line) = line
            .strip_prefix("- ")
            .map_or((true, line), |rest| (false, rest));
        let (line, clauses) = line.split_once(" -> ").unwrap_or((line, ""));
        let (caller, request) = line.split_once(' ')?;
        (!matches!(caller, "#" | "skip")).then_some(Self {
            is_shown,
            caller,
            request,
            clauses,
        })
    }
}
