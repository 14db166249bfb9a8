//! How a job's name, prompt and role change what its words mean.

use super::*;

#[test]
fn the_configured_role_outweighs_the_name() {
    let text = "The ferry's upload failed.";
    assert_eq!(agent("Ferry").read(text), Some((MainStepFailed, Lost)));
    let monitor = Asked { role: Some(JobRole::Monitor), ..agent("Ferry") };
    assert_eq!(monitor.read(text), Some((MainStepFailed, Doubtful)));
}

#[test]
fn a_job_is_what_its_name_ends_in() {
    use JobRole::*;
    let names = ["Docker backup", "Backup health", "备份检查", "Backup reminder", "Price watch", "Builders digest"];
    let roles = names.map(|name| PHRASES.role_of(&agent(name).job));
    assert_eq!(roles, [Action, Monitor, Monitor, Reminder, Monitor, Report]);
    assert_eq!(PHRASES.role_of(&agent("Backup research").job), Report);
}

#[test]
fn a_folder_that_is_not_there_is_clean() {
    let absent = ["The cache folder doesn't exist, so I removed nothing.", "缓存目录不存在，无需清理。"];
    agent("Cache cleanup").sees_nothing_in(&absent);
    assert!(agent("Cache backup").read(absent[0]).is_some());
    assert!(agent("Cache cleanup").read("The cleanup script doesn't exist, so I could not run it.").is_some());
}

#[test]
fn a_step_that_the_prompt_can_do_without_is_a_part() {
    let answer = "- ✅ Copied 412 files\n- ✅ Commit 3 folders\n- ❌ Push rejected";
    let read = |prompt: &str| agent("Logbook backup").asked_to(prompt).read(answer);
    assert_eq!(read("Commit and push. If the push fails, just note it."), Some((StepFailed, Partial)));
    assert_eq!(read("Commit and push. If the push fails, try again."), Some((MainStepFailed, Lost)));
}

#[test]
fn another_jobs_script_is_news_to_its_watcher() {
    let answer = "⚠️ copy failed · script timed out";
    let conclude = |prompt: &str| agent("Copy status").asked_to(prompt).conclude(answer);
    assert!(conclude("Report on the last run of the cron job Copy.") < Partial);
    assert!(conclude("Run the script and tell me the tide.") >= Partial);
}
