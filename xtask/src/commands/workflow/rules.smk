import shutil
import tomllib

STUDY = [RIDGEBOOK, "--config", CONFIG.name]
STAGES = tomllib.loads(CONFIG.read_text(encoding="utf-8-sig"))["stages"]
FOLDER = f"{RUNS.as_posix()}/{{run}}"


workdir: CONFIG.parent


RUN = start(STUDY) if workflow.is_main_process else None


def needs(wildcards: Wildcards) -> list[str]:
    """A stage whose data is yet to be written lists its variants and folds only after that."""
    if not workflow.is_main_process:
        return []
    job = described(RUN, wildcards.job)
    if wildcards.job == job["stage"]:
        first = plan(RUN)[wildcards.job]
        if first["provisional"] and any(name not in STAGES for name in first["needs"]):
            checkpoints.plan_again.get(run=RUN, stage=wildcards.job)
            return marks(RUN, plan(RUN, wildcards.job).get(wildcards.job, {"needs": []})["needs"])
    return marks(RUN, job["needs"])


# Used only with `--sdm apptainer`. `--config container=URL` names an image with your own software.
container: config.get("container", "docker://debian:stable")


wildcard_constraints:
    run=r"[\d-]+",
    stage=r"[\w-]+",


rule all:
    input:
        lambda _: marks(RUN, stages_among(RUN, list(plan(RUN)))),


checkpoint plan_again:
    input:
        lambda w: marks(RUN, stages_among(RUN, plan(RUN)[w.stage]["needs"])),
    output:
        f"{FOLDER}/{{stage}}.json",
    log:
        f"{FOLDER}/{{stage}}.plan.log",
    localrule: True
    params:
        study=STUDY,
    shell:
        "{params.study:q} jobs --json {wildcards.stage:q} 2> {log:q} > {output:q}"


# Each stage has a rule for its own job, and one for its variants and folds.
for stage in STAGES:
    for kind, pattern in [("stage", stage), ("parts", rf"{stage}[.@][\w.@-]+")]:

        rule:
            name:
                f"{kind}_{stage}"
            input:
                needs,
            output:
                touch(f"{FOLDER}/{{job}}.done"),
            log:
                f"{FOLDER}/{{job}}.log",
            wildcard_constraints:
                job=pattern,
            threads: lambda wildcards: described(wildcards.run, wildcards.job)["threads"]
            resources:
                mem_mb=lambda wildcards, attempt: SNAKEMAKE_MB
                + attempt * described(wildcards.run, wildcards.job)["memory_mb"],
            params:
                study=STUDY,
            shell:
                "RAYON_NUM_THREADS={threads} {params.study:q} run {wildcards.job:q} 2>&1 | tee {log:q}"


onsuccess:
    shutil.rmtree(RUNS / RUN)
    print("Every job is in the cache. `ridgebook reproduce` checks the snapshots and writes the report.")
