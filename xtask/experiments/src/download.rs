//! Fetching data sets. A file gets its name only once its content has been checked.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::http::{Response, StatusCode, header};
use ureq::{Agent, Body};

use crate::name_of;
use crate::sets::{Set, Source};

const FIRST_WAIT: Duration = Duration::from_secs(1);
/// The largest file, Yale B, has about 60 MB.
const MOST_BYTES: u64 = 1 << 29;

pub(crate) fn run(
    sets: &[Set],
    folder: &Path,
    mirror: Option<&str>,
    patience: Duration,
) -> Result<()> {
    let wait = |seconds| Some(Duration::from_secs(seconds));
    let agent: Agent = Agent::config_builder()
        .http_status_as_error(false)
        .timeout_connect(wait(20))
        .timeout_recv_response(wait(60))
        .timeout_recv_body(wait(1800))
        .build()
        .into();
    let mut failed = Vec::new();
    for &set in sets {
        eprintln!("{}: {}", name_of(&set), set.terms());
        let sources = if set.has_ready_copy(folder) { Vec::new() } else { set.sources() };
        match sources.iter().try_for_each(|source| obtain(&agent, source, folder, mirror, patience))
        {
            Ok(()) => eprintln!("  ready in {}\n", folder.display()),
            Err(error) => {
                eprintln!("  failed: {error:#}\n");
                failed.push(name_of(&set));
            }
        }
    }
    ensure!(
        failed.is_empty(),
        "could not get {}; the files can also be put in {} by hand",
        failed.join(", "),
        folder.display()
    );
    Ok(())
}

fn obtain(
    agent: &Agent,
    source: &Source,
    folder: &Path,
    mirror: Option<&str>,
    patience: Duration,
) -> Result<()> {
    let path = folder.join(&source.path);
    if path.exists() {
        return source.check(&path, folder).with_context(|| {
            format!("{} is not the expected file; move it away to fetch another", path.display())
        });
    }
    let home = path.parent().context("a file lies in a folder")?;
    std::fs::create_dir_all(home).with_context(|| home.display().to_string())?;
    // In a folder of its own, since readers go by the name.
    let scratch = tempfile::Builder::new().prefix(".partial-").tempdir_in(home)?;
    let partial = scratch.path().join(path.file_name().unwrap_or_default());
    let addresses = mirror.map_or_else(
        || source.addresses.clone(),
        |base| vec![format!("{}/{}", base.trim_end_matches('/'), source.path)],
    );
    let mut failures = Vec::new();
    for address in addresses {
        match fetch_patiently(agent, &address, &partial, patience)
            .and_then(|()| source.check(&partial, folder).context("the content is wrong"))
        {
            Ok(()) => return Ok(std::fs::rename(&partial, &path)?),
            Err(error) => failures.push(format!("{address}: {error:#}")),
        }
    }
    anyhow::bail!(failures.join("; "))
}

/// An answer that is no file.
#[derive(Debug, thiserror::Error)]
#[error("the server answers {status}")]
struct Refusal {
    status: StatusCode,
    retry_after: Option<Duration>,
}

impl Refusal {
    fn of(response: &Response<Body>) -> Self {
        let wait = |text: &str| {
            let until =
                || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
            text.parse().ok().map(Duration::from_secs).or_else(until)
        };
        let header = response.headers().get(header::RETRY_AFTER);
        Self {
            status: response.status(),
            retry_after: header.and_then(|value| wait(value.to_str().ok()?)),
        }
    }

    fn is_final(&self) -> bool {
        self.status.is_client_error()
            && ![StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&self.status)
    }
}

/// Each wait is twice the last, or as long as the server asks, until `patience` is used up.
fn fetch_patiently(
    agent: &Agent,
    address: &str,
    path: &Path,
    mut patience: Duration,
) -> Result<()> {
    let mut usual = FIRST_WAIT;
    loop {
        let Err(error) = fetch(agent, address, path) else { return Ok(()) };
        let refusal = error.downcast_ref::<Refusal>();
        let wait = usual.max(refusal.and_then(|refusal| refusal.retry_after).unwrap_or_default());
        if refusal.is_some_and(Refusal::is_final) {
            return Err(error);
        }
        let Some(left) = patience.checked_sub(wait) else {
            return Err(error.context("no more tries within --patience"));
        };
        eprintln!("  {address}: {error:#}; trying again in {} s", wait.as_secs());
        std::thread::sleep(wait);
        (patience, usual) = (left, 2 * usual);
    }
}

fn fetch(agent: &Agent, address: &str, path: &Path) -> Result<()> {
    let response = agent.get(address).call()?;
    ensure!(response.status().is_success(), Refusal::of(&response));
    let body = response.into_body();
    let style = ProgressStyle::with_template("  {msg} [{bar:24}] {bytes} {bytes_per_sec}")?
        .progress_chars("=> ");
    let bar = body
        .content_length()
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style);
    bar.set_message(path.file_name().unwrap_or_default().display().to_string());
    let mut file = File::create(path)?;
    std::io::copy(
        &mut bar.wrap_read(body.into_with_config().limit(MOST_BYTES).reader()),
        &mut file,
    )?;
    bar.finish();
    Ok(file.sync_all()?)
}
