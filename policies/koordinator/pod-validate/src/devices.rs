//! Each regular container's GPU requests.

use koordinator_common::resource::{GPU, GPU_CORE, GPU_MEMORY, GPU_MEMORY_RATIO, GPU_SHARED};
use tidegate_kit::{Field, Verdict, quantity::Quantity};

use crate::requests::requests_of;

const NPU_CORE: &str = "huawei.com/npu-core";

pub fn check(pod: Field<'_>, verdict: &mut Verdict<'_>) {
    for requests in pod.at("spec").at("containers").items().map(requests_of) {
        let (gpu, shared) = (requests.at(GPU), requests.at(GPU_SHARED));
        match (gpu.exists(), shared.exists()) {
            (true, true) => verdict.deny(gpu, format_args!("must be absent beside {GPU_SHARED}")),
            (true, false) => check_percentage(gpu, verdict),
            (false, true) => check_shares(requests, verdict),
            (false, false) => {}
        }
    }
}

fn check_percentage(gpu: Field<'_>, verdict: &mut Verdict<'_>) {
    let percent = units(gpu);
    verdict.require(
        percent != 0 && (percent <= 100 || percent % 100 == 0),
        gpu,
        "must be from 1 to 100 for part of a GPU, or a multiple of 100 for several",
    );
}

fn check_shares(requests: Field<'_>, verdict: &mut Verdict<'_>) {
    let shares = units(requests.at(GPU_SHARED));
    verdict.require(shares != 0, requests.at(GPU_SHARED), "must be at least 1");
    if units(requests.at(NPU_CORE)) != 0 {
        return;
    }

    let (memory, ratio) = (requests.at(GPU_MEMORY), requests.at(GPU_MEMORY_RATIO));
    if (units(memory) == 0) == (units(ratio) == 0) {
        verdict.refuse(
            requests,
            format_args!(
                "{GPU_SHARED} needs exactly one of {GPU_MEMORY} and {GPU_MEMORY_RATIO} above 0, \
                 but they are {memory} and {ratio}"
            ),
        );
    }
    for part in [requests.at(GPU_CORE), ratio] {
        verdict.require(
            shares == 0 || units(part) % shares == 0,
            part,
            format_args!("must be a multiple of {GPU_SHARED} ({shares})"),
        );
    }
}

fn units(amount: Field<'_>) -> i128 {
    amount.quantity().map_or(0, Quantity::units)
}
