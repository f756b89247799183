//! The clients that send requests, from core 1.

use std::{
    fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use rustix::thread::{CpuSet, sched_setaffinity};
use ureq::tls::{Certificate, TlsConfig};

use crate::{Bench, figures::Sample, inputs::Input, servers::Server};

const CONNECTIONS: u32 = 8;
const LOAD_CORE: usize = 1;

/// One keep-alive connection.
pub struct Client(ureq::Agent);

impl Client {
    pub fn post(&self, url: &str, body: &str) -> anyhow::Result<Vec<u8>> {
        Ok(self
            .0
            .post(url)
            .content_type("application/json")
            .send(body)?
            .body_mut()
            .read_to_vec()?)
    }
}

impl Bench {
    pub fn client(&self) -> anyhow::Result<Client> {
        let authority = Certificate::from_pem(&fs::read(&self.certificate.ca_file)?)?;
        let tls = TlsConfig::builder().root_certs([authority].into()).build();
        Ok(Client(ureq::Agent::config_builder().tls_config(tls).proxy(None).build().into()))
    }

    /// The requests a second that wrk gets answered.
    pub fn throughput(&self, server: &Server, input: &Input) -> anyhow::Result<f64> {
        let script = format!(
            "wrk.method = 'POST'\nwrk.headers['Content-Type'] = 'application/json'\nwrk.body = io.open([[{}]]):read('*a')",
            input.file.display()
        );
        let mut wrk = Command::new("taskset");
        wrk.args(["--cpu-list", &LOAD_CORE.to_string(), "wrk", "--threads=1", "--timeout=30s"]);
        wrk.args([
            format!("--connections={CONNECTIONS}"),
            format!("--duration={}s", self.args.seconds),
            server.url(input),
        ]);
        let report = String::from_utf8(
            wrk.arg("--script").arg(self.file(".lua", script)?).output()?.stdout,
        )?;
        ensure!(
            !report.contains("Non-2xx") && !report.contains("Socket errors"),
            "some requests failed:\n{report}"
        );
        let rate = report
            .lines()
            .find_map(|line| line.strip_prefix("Requests/sec:"))
            .context("wrk measured nothing")?;
        Ok(rate.trim().parse()?)
    }

    /// The 99th percentile in milliseconds, at a fixed rate.
    ///
    /// Each request is timed from when it was due, so a stall counts against all that it holds up.
    pub fn p99(&self, server: &Server, input: &Input, rate: f64) -> anyhow::Result<f64> {
        let (url, gap) = (server.url(input), Duration::from_secs_f64(rate.recip()));
        let clients = (0..CONNECTIONS).map(|_| self.client()).collect::<Result<Vec<_>, _>>()?;
        clients.iter().try_for_each(|client| client.post(&url, &input.body).map(drop))?;

        let start = Instant::now() + Duration::from_millis(10);
        let end = start + Duration::from_secs(self.args.seconds);
        let send = |client: &Client, first: u32| -> anyhow::Result<Vec<f64>> {
            move_to_load_core()?;
            let schedule = (0..)
                .map(|turn| start + gap * (first + turn * CONNECTIONS))
                .take_while(|&due| due < end);
            schedule
                .map(|due| {
                    thread::sleep(due.saturating_duration_since(Instant::now()));
                    client.post(&url, &input.body).map(|_| due.elapsed().as_secs_f64() * 1e3)
                })
                .collect()
        };
        let latencies = thread::scope(|scope| {
            let senders: Vec<_> = clients
                .iter()
                .zip(0..)
                .map(|(client, first)| scope.spawn(move || send(client, first)))
                .collect();
            senders
                .into_iter()
                .map(|sender| sender.join().expect("it does not panic"))
                .collect::<Result<Vec<_>, _>>()
        })?;
        Ok(Sample(latencies.concat()).percentile(99))
    }
}

pub fn move_to_load_core() -> anyhow::Result<()> {
    let mut cores = CpuSet::new();
    cores.set(LOAD_CORE);
    Ok(sched_setaffinity(None, &cores)?)
}
