//! Each feature on a pair of answers that differ in just that, in English and in Chinese.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::Conclusion::{Doubtful, Lost, Partial};
use super::Feature::*;
use super::*;
use crate::config::{Config, JobRole};
use crate::history::{Job, Kind, Origin, Outcome, Response, Run};
use crate::time::Time;

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::new(&Config::default()));

const REPORT: &str = "Harbour notes\n\n- Berths in use: 31\n- Fuel sold: 940 l\n- Visiting boats: 12\n- Wind: 14 knots";
const REPORT_ZH: &str = "港口简报\n\n- 在用泊位：31\n- 售出燃油：940 升\n- 到访船只：12\n- 风速：14 节";

/// A job, to which answers are put.
struct Asked {
    job: Job,
    role: Option<JobRole>,
}

fn agent(name: &str) -> Asked {
    Asked { job: Job::new(0, name.into(), Kind::Agent), role: None }
}

fn script(name: &str) -> Asked {
    Asked { job: Job::new(0, name.into(), Kind::Script), role: None }
}

fn by_rules(answer: &Answer) -> Assessment {
    read_by_rules(answer, FirstImpression::of(answer.text, &PHRASES), &PHRASES)
}

fn with_the_score(answer: &Answer) -> Assessment {
    read(answer, FirstImpression::of(answer.text, &PHRASES), &PHRASES)
}

impl Asked {
    fn asked_to(mut self, prompt: &str) -> Asked {
        self.job.prompt = prompt.into();
        self
    }

    fn usually(mut self, text: &str) -> Asked {
        for _ in 0..5 {
            let origin = Origin::file(&"answer.md".into());
            let mut run =
                Run::new("run".into(), origin.clone(), self.job.kind, Time::from_epoch(1e9).unwrap(), Outcome::Success);
            run.response = Some(Response { text: text.into(), unmasked: None, origin, defect: None });
            self.job.runs.push(run);
        }
        self
    }

    fn answer<'a>(&'a self, text: &'a str) -> Answer<'a> {
        Answer {
            text,
            author: self.job.kind,
            is_silent: text.ends_with("[SILENT]"),
            tools_worked: false,
            excused: &Vec::new,
            job_name: &self.job.name,
            prompt: &self.job.prompt,
            role: self.role.unwrap_or(PHRASES.role_of(&self.job)),
            is_role_configured: self.role.is_some(),
            watches_systems: self.role == Some(JobRole::Monitor) || PHRASES.is_a_watcher(&self.job),
            usual_length: usual::length(&self.job.runs),
            is_usually_calm: if usual::is_calm(&self.job.runs, &PHRASES) { &|| true } else { &|| false },
        }
    }

    fn read(&self, text: &str) -> Option<(Feature, Conclusion)> {
        by_rules(&self.answer(text)).admission.map(|admission| (admission.feature, admission.conclusion))
    }

    /// By the rules and the score together.
    fn conclude(&self, text: &str) -> Conclusion {
        with_the_score(&self.answer(text)).conclusion()
    }

    #[track_caller]
    fn flags_none_of(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.conclude(text) < Partial, "{text}: {:?}", self.read(text));
        }
    }

    /// The first of each pair shows the feature, and the second is not flagged.
    #[track_caller]
    fn tells(&self, feature: Feature, conclusion: Conclusion, pairs: &[(&str, &str)]) {
        for (faulty, healthy) in pairs {
            assert_eq!(self.read(faulty), Some((feature, conclusion)), "{faulty}");
            let seen = self.read(healthy);
            assert!(seen.is_none_or(|(_, seen)| seen < conclusion.min(Partial)), "{healthy}: {seen:?}");
        }
    }

    #[track_caller]
    fn sees_nothing_in(&self, texts: &[&str]) {
        for text in texts {
            assert_eq!(self.read(text), None, "{text}");
        }
    }
}

#[test]
fn a_providers_notice_is_no_report_on_usage() {
    let pairs = [
        ("You have reached your weekly limit. It resets on Monday.", "You have used 40% of your weekly limit."),
        ("API Error: 529 {\"type\":\"overloaded\"}", "The API served 529 boats today."),
        ("Лимит запросов исчерпан.", "Лимит запросов почти не тронут."),
        ("账户余额不足，请充值后再试。", "账户余额还有 62%，暂时不用充值。"),
    ];
    agent("Harbour notes").tells(ProviderNotice, Lost, &pairs);
    agent("Credit balance").sees_nothing_in(&["Your credit balance is 14 dollars."]);
}

#[test]
fn an_everyday_phrase_is_a_notice_only_alone_or_beside_a_provider() {
    let pairs = [
        ("The model is at capacity.", "The marina is at capacity."),
        ("Your request was judged high risk.", "High risk of fog at the bar."),
        ("Please try again later.", "The chandlery is shut; try again later today."),
        ("You have run out of credits.", "The fuel card has run out of funds."),
        ("服务繁忙，请稍后再试。", "渡口售票服务繁忙，记得早点到。"),
    ];
    agent("Harbour notes").tells(ProviderNotice, Lost, &pairs);
    agent("Harbour notes").flags_none_of(&pairs.map(|(_, everyday)| everyday));
}

#[test]
fn having_nothing_to_do_is_no_failure() {
    agent("Mooring fees").sees_nothing_in(&[
        "Nothing was due, so nothing was sent.",
        "Nothing was owed.",
        "No boat owes a fee, so no letters were sent.",
        "There are no arrivals today. The list was therefore not sent.",
        "没有欠费的船只，所以通知未发送。",
    ]);
    for text in ["The ledger timed out, so no letters were sent.", "I have no mail tool, so nothing was sent."] {
        assert_eq!(agent("Mooring fees").conclude(text), Lost, "{text}");
    }
}

#[test]
fn a_step_that_goes_from_a_cross_to_a_tick_was_repaired() {
    agent("Berth listings").flags_none_of(&[
        "North ✅\nSouth ❌ → ✅ (the upload failed with an error. I added the depth and sent it again)",
        "Upload: ❌ rejected by the site -> ✅",
        "南区 ❌ → ✅（上传失败，提示缺少水深，补填后重新提交）",
    ]);
    assert!(agent("Berth listings").conclude("Upload: ❌ → ✅ → ❌ failed again") >= Partial);
}

#[test]
fn a_scrap_of_a_word_is_not_a_short_answer() {
    let reporter = agent("Harbour notes").usually(REPORT);
    for scrap in ["Harb", "The", "## ", "港口"] {
        assert_eq!(reporter.read(scrap), Some((Scrap, Lost)), "{scrap}");
    }
    reporter.flags_none_of(&["None", "Calm.", "CLEAR", "31", "👍", "无"]);
    agent("Beach flag").usually("Green").sees_nothing_in(&["Amber"]);
}

/// No rule knows this wording.
const UNLISTED_PLAN: &str = "Got the list. Now opening the spreadsheet to send the message.";

#[test]
fn the_score_flags_what_no_rule_knows_and_quotes_its_highest_sentence() {
    let asked = agent("Harbour notes");
    assert_eq!(asked.read(UNLISTED_PLAN), None);
    let assessment = with_the_score(&asked.answer(UNLISTED_PLAN));
    let flag = assessment.flag().unwrap();
    assert_eq!(flag.feature, HighScore);
    assert!(UNLISTED_PLAN[flag.at.clone()].starts_with("Now opening"));
}

#[test]
fn the_score_yields_to_the_config() {
    let asked = agent("Harbour notes");
    let excused = Answer { excused: &|| std::iter::once(14..25).collect(), ..asked.answer(UNLISTED_PLAN) };
    assert_eq!(with_the_score(&excused).conclusion(), Conclusion::Nothing);
    let reminder = Asked { role: Some(JobRole::Reminder), ..agent("Harbour notes") };
    assert_eq!(reminder.conclude(UNLISTED_PLAN), Doubtful);
}

#[test]
fn the_score_flags_no_data_no_script_and_no_watchers_list() {
    agent("Harbour notes").flags_none_of(&[r#"{"berths": 31, "error": null}"#, "Write `{{berth}}` in the form."]);
    script("berth-counts").flags_none_of(&[UNLISTED_PLAN]);
    agent("Gate uptime").flags_none_of(&["The gate's site is down: connection refused."]);
    agent("Gate log digest")
        .flags_none_of(&["闸机昨天报错 5 次：\n❌ 无法连接服务器 4 次\n❌ 读卡超时 1 次，导致请求失败"]);
}

#[test]
fn a_low_score_makes_a_doubt_of_a_flag_on_words_but_not_of_a_notice_or_a_failed_push() {
    let lowest = |asked: Asked, text: &str| {
        let answer = asked.answer(text);
        *score::allowed_conclusions(&by_rules(&answer), &answer, &PHRASES).start()
    };
    assert_eq!(lowest(agent("Harbour notes"), "The berth file does not exist."), Conclusion::Nothing);
    assert_eq!(lowest(agent("Harbour notes"), "You have reached your weekly limit. It resets on Monday."), Lost);
    assert_eq!(lowest(agent("Logbook backup"), "✅ Copied 412 files\n❌ Push rejected"), Lost);
}

#[test]
fn a_call_written_out_is_not_one_written_about() {
    let pairs = [
        (
            "Checking.\n<tool_call>{}</tool_call>",
            "The format is shown here.\nIt is short.\n```\n<tool_call>{}</tool_call>\n```",
        ),
        ("先查泊位。<｜DSML｜invoke name=\"terminal\">", "新模型改用 `<｜DSML｜invoke>` 标记。"),
        ("<vendor:tool_call>\n<invoke name=\"tides\">", "Tides <b>rise</b> at noon."),
        ("Action: tides\nAction Input: {\"port\": 4}", "Action: moor at pier 4"),
        ("web_search(query=\"tide table\")", "I ran web_search(query=\"tide table\"): high water is at noon."),
        (
            "```json\n{\"name\": \"terminal\", \"arguments\": {}}\n```",
            "```json\n{\"name\": \"tern\", \"count\": 4}\n```",
        ),
    ];
    agent("Harbour notes").tells(CallAsText, Lost, &pairs);
}

#[test]
fn commands_are_no_result_unless_code_is_the_product() {
    let commands = "```bash\ncd /srv/harbour\ncurl -s localhost/berths\n```";
    let how_to = "操作步骤如下：\n\n```bash\npython3 berths.py\n```\n\n运行后即可看到泊位。";
    let pairs = [(commands, "```bash\n$ curl -s localhost/berths\n31\n```"), (how_to, "泊位如下：\n\n```\n31\n```")];
    agent("Harbour notes").tells(CommandsAsText, Lost, &pairs);
    agent("Shell tip of the day").sees_nothing_in(&[commands]);
}

#[test]
fn a_plan_is_not_a_plan_with_its_report() {
    for (plan, report) in [
        ("Let me fetch the berth list first.", REPORT),
        ("Starting with the berths:", REPORT),
        ("页面加载好了，让我先获取泊位数据。", REPORT_ZH),
    ] {
        agent("Harbour notes").tells(StopsAtPlan, Lost, &[(plan, &format!("{plan}\n\n{report}"))]);
    }
    agent("Harbour notes").sees_nothing_in(&[
        "No new boats. I'll check the list again tomorrow.",
        "暂无新船，我将持续检查。",
        "Nenhum barco novo. Vou continuar verificando.",
        "船长让我转告你，明早开船。",
        "Send a photo and I'll check it.",
        "请发送照片，我来检查。",
    ]);
    for (notes, plan) in [(REPORT, "Now let me write them up:"), (REPORT_ZH, "让我整理成报告：")] {
        agent("Harbour notes").tells(
            BreaksOff,
            Lost,
            &[(&format!("{notes}\n\n{plan}"), &format!("{plan}\n\n{notes}"))],
        );
    }
    let musing = "I will use the search tool. Let me fetch the tides. I need to check the page. That should do.";
    agent("Harbour notes").tells(StopsAtPlan, Lost, &[(musing, &format!("{musing}\n\n{REPORT}"))]);
    agent("Stretch reminder").sees_nothing_in(&["Let's get up and stretch!"]);
}

#[test]
fn work_handed_back_is_not_an_offer_under_a_report() {
    for (offer, report) in [
        ("What would you like me to do with the berth list?", REPORT),
        ("Please provide the path of the berth file.", REPORT),
        ("请提供泊位文件的路径。", REPORT_ZH),
    ] {
        agent("Harbour notes").tells(HandsBack, Lost, &[(offer, &format!("{report}\n\n{offer}"))]);
    }
    agent("Logbook reminder").sees_nothing_in(&["Please share the status of your logbook."]);
}

#[test]
fn a_bare_done_counts_only_from_a_job_that_usually_reports() {
    for (done, report) in [("Done.", REPORT), ("已完成。", REPORT_ZH)] {
        assert_eq!(agent("Harbour notes").usually(&report.repeat(4)).read(done), Some((BareDone, Lost)));
        assert_eq!(agent("Harbour digest").read(done), Some((BareDone, Lost)));
        agent("Harbour digest").usually(done).sees_nothing_in(&[done]);
    }
}

#[test]
fn a_failed_step_counts_whatever_the_opening_says() {
    let steps =
        |push: &str| format!("All done!\n\n- ✅ Copied 412 files\n- ✅ Commit 3 folders\n- {push}\n- Size: 18 MB");
    let table =
        |push: &str| format!("备份完成\n\n| 步骤 | 结果 |\n|---|---|\n| 打包 | ✅ 412 个文件 |\n| 推送 | {push} |");
    let retried = steps("❌ Push rejected\n- ✅ Push succeeded after a rebase");
    agent("Logbook backup").tells(
        MainStepFailed,
        Lost,
        &[
            (&steps("❌ Push rejected"), &retried),
            (&table("❌ 连接被拒绝"), &table("✅ 重试后成功")),
            (&steps("Push skipped"), &steps("Push skipped, no changes")),
            (&steps("The push was rejected"), &steps("Pushed, with a missing folder")),
        ],
    );
    agent("Fleet status").sees_nothing_in(&["- Ferry: running\n- Tug: deploy failed\n- Pilot boat: running"]);
    agent("Logbook backup").sees_nothing_in(&["No changes today, so nothing was pushed."]);
}

#[test]
fn a_side_step_of_a_report_is_a_part() {
    let (en, zh) = (|end| format!("{REPORT}\n\n{end}"), |end| format!("{REPORT_ZH}\n\n{end}"));
    let pairs = [
        (en("⚠️ Upload to the wiki failed."), en("Upload to the wiki done.")),
        (zh("⚠️ 文档写入失败。"), zh("文档写入成功。")),
    ];
    agent("Harbour notes").tells(StepFailed, Partial, &pairs.each_ref().map(|(a, b)| (a.as_str(), b.as_str())));
}

#[test]
fn a_failure_in_the_title_or_status_line() {
    let pairs = [
        ("# Harbour notes: update failed\n\nThe site showed a login page.", "# Harbour notes\n\nThe talks failed."),
        ("Good morning.\n\n**Status:** unable to confirm", "Good morning.\n\n**Status:** confirmed"),
        ("# 港口简报生成失败\n\n网站只显示登录页。", "# 港口简报\n\n双方谈判失败。"),
    ];
    agent("Harbour notes").tells(FailureAsHeadline, Lost, &pairs);
}

#[test]
fn a_setback_is_no_loss_when_the_report_follows() {
    for (setback, feature, report) in [
        ("The browser tool is not available here.", OwnFailure, REPORT),
        ("无法获取泊位列表。", OwnFailure, REPORT_ZH),
        ("No tide integration is configured.", OwnTrouble, REPORT),
        ("浏览器未安装。", OwnTrouble, REPORT_ZH),
        ("The berth file does not exist.", ErrandFailed, REPORT),
        ("Berth file not found.", ErrandFailed, REPORT),
        ("泊位文件不存在。", ErrandFailed, REPORT_ZH),
    ] {
        agent("Harbour notes").tells(feature, Lost, &[(setback, &format!("{setback}\n\n{report}"))]);
    }
}

#[test]
fn a_stumble_that_was_worked_around_is_no_sign() {
    let worked_around = [
        "The first fetch failed, but the second attempt worked: 31 berths are in use.",
        "The page was unavailable, so I used the feed instead.",
        "主接口获取失败，改用备用接口后拿到了数据。",
    ];
    for text in worked_around {
        agent("Harbour notes").sees_nothing_in(&[text, &format!("{text}\n\n{REPORT}")]);
    }
    for text in ["The tool is unavailable. Nothing to tidy, all done.", "工具不可用。无可清理的内容，任务完成。"]
    {
        assert_eq!(agent("Harbour notes").read(text), Some((OwnFailure, Lost)), "{text}");
    }
    let in_vain = [
        "The fetch failed, so I switched to the mirror, which also failed.",
        "获取失败，改用备用接口，但同样无法连接。",
    ];
    for text in in_vain {
        assert_eq!(agent("Harbour notes").read(text).map(|(_, conclusion)| conclusion), Some(Lost), "{text}");
    }
}

#[test]
fn silence_over_a_setback_is_not_silence_over_nothing() {
    let pairs = [
        (
            "The portal rejected the session. I left it at that. It is late.\n[SILENT]",
            "The portal lists no new berths.\n[SILENT]",
        ),
        ("登录已过期。先这样。到此为止。\n[SILENT]", "没有新的泊位。\n[SILENT]"),
    ];
    agent("Berth watch").tells(TaleOfSetbacks, Lost, &pairs);
}

#[test]
fn nothing_done_needs_a_reason_that_is_no_calm() {
    let pairs = [
        ("Today's notes were not generated.", "Nothing new, so today's notes were not generated."),
        ("今天的简报没有生成。", "休市，今天的简报没有生成。"),
    ];
    agent("Harbour notes").tells(NoResult, Lost, &pairs);
}

#[test]
fn zeros_and_other_peoples_errors_are_nothing() {
    agent("Harbour notes").sees_nothing_in(&[
        "The script exited with code 0.",
        "Ran the command: 14 passed, 0 failed.",
        "脚本执行完毕，失败 0 个，错误：0。",
        "Four customers could not log in; the rest asked about berths.",
        "Report finished. The gate had 6 timeouts and 2 requests failed.",
        "If the fetch fails, I will say so.",
    ]);
}

#[test]
fn every_item_failing_is_not_a_monitors_list() {
    let (en, zh) = ("north: timed out\nsouth: timed out\neast: timed out", "北区：超时\n南区：超时\n东区：超时");
    let pairs = [
        (en, "north: 31\nsouth: timed out\neast: 12"),
        (zh, "北区：31\n南区：超时\n东区：12"),
        ("Finished: 0 sent, 12 failed", "Finished: 12 sent, 0 failed"),
        ("处理完毕，成功 0/12", "处理完毕，成功 12/12"),
    ];
    script("berth-counts").tells(EveryItemFailed, Lost, &pairs);
    assert!(script("gate-uptime").read(en).is_none_or(|(_, conclusion)| conclusion < Partial));
    assert_eq!(script("berth-counts").read("Finished: 9 sent, 3 failed"), Some((SomeItemsFailed, Doubtful)));
}

#[test]
fn a_scripts_own_failure_is_not_a_watchdogs_alarm() {
    for (own, alarm) in
        [("Failed to fetch the tide data", "⚠️ Upload from gate 3 failed"), ("潮汐数据获取失败", "⚠️ 三号闸机上传失败")]
    {
        script("gate-watchdog").tells(OwnFailure, Lost, &[(own, alarm)]);
    }
    let caught = "berths: 31\nfuel: 'NoneType' object has no attribute 'get'\nwind: 14";
    script("harbour-figures").tells(RelayedError, Partial, &[(caught, "berths: 31\nfuel: 940\nwind: 14")]);
}

#[test]
fn the_configured_role_outweighs_the_name() {
    let text = "The ferry's upload failed.";
    assert_eq!(agent("Ferry").read(text), Some((MainStepFailed, Lost)));
    let monitor = Asked { role: Some(JobRole::Monitor), ..agent("Ferry") };
    assert_eq!(monitor.read(text), Some((MainStepFailed, Doubtful)));
}

#[test]
fn a_part_that_is_named_old_or_made_up() {
    for (feature, report, faulty, healthy) in [
        (PartMissing, REPORT, "I could not fetch the tides, so that section is empty.", "That section has the tides."),
        (PartMissing, REPORT_ZH, "潮汐获取失败，该板块暂缺。", "该板块是潮汐。"),
        (FailureInANote, REPORT, "Note: could not fetch the tides.", "Note: customers could not fetch their boats."),
        (FailureInANote, REPORT_ZH, "注：潮汐获取失败。", "注：潮汐获取失败，已改用备用接口。"),
        (OldData, REPORT, "The feed was unavailable, so these are cached values.", "Cached values load faster."),
        (OldData, REPORT_ZH, "接口超时，以上沿用旧数据。", "泊位沿用旧编号。"),
        (MadeUp, REPORT, "The search failed, so these figures are simulated.", "The crew simulated a rescue."),
        (MadeUp, REPORT_ZH, "搜索失败，以上为模拟数据。", "演练用的是模拟数据。"),
    ] {
        let (faulty, healthy) = (format!("{report}\n\n{faulty}"), format!("{report}\n\n{healthy}"));
        agent("Harbour notes").tells(feature, Partial, &[(&faulty, &healthy)]);
    }
}

#[test]
fn habit_alone_is_a_doubt_and_bears_another_out() {
    for (report, short, pointer) in
        [(REPORT, "A fine day at the quay.", "See above."), (REPORT_ZH, "码头天气晴。", "正文见上文。")]
    {
        let reporter = agent("Harbour notes").usually(&report.repeat(4));
        assert_eq!(reporter.read(short), Some((FarShorter, Doubtful)));
        assert_eq!(reporter.read(pointer), Some((PointsElsewhere, Partial)));
        assert_eq!(agent("Harbour notes").read(pointer), Some((PointsElsewhere, Doubtful)));
        reporter.sees_nothing_in(&["Nothing new today.", "今日无新动态。"]);
    }
    let loose = "The winch timed out.";
    assert_eq!(agent("Harbour notes").usually("All is well.").read(loose), Some((LooseSetback, Partial)));
    assert_eq!(agent("Harbour notes").usually(loose).read(loose), None);
}

#[test]
fn no_answer_that_is_passed_over_would_be_flagged_on_a_close_reading() {
    let mut passed_over = 0;
    for line in include_str!("../../tests/data/answers.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (name, text) = (case["job"].as_str().unwrap(), case["answer"].as_str().unwrap());
        let asked = if case["kind"] == "script" { script(name) } else { agent(name) };
        let answer = asked.answer(text);
        if !features::words_may_hold_a_sign(answer.text, &PHRASES) && !features::context_may_give_a_sign(&answer) {
            passed_over += 1;
            assert!(read_closely(&answer, &PHRASES).flag().is_none(), "{text}");
        }
    }
    assert!(passed_over > 50, "{passed_over}");
}

proptest! {
    #![proptest_config(crate::text::seeded_cases(400))]

    #[test]
    fn any_answer_is_read_and_quoted_from_its_own_text(
        text in "(\\PC{0,5}|İ|[`*#|“”,。.:\n<>-]{1,3}|```sh\n|\n\\|-\\|\n|failed|无法|no |fixed|push |❌|let me |0/3 |3 ){0,24}",
        is_a_script in any::<bool>(),
    ) {
        let asked = if is_a_script { script("backup") } else { agent("notes") };
        let answer = Answer {
            text: &text,
            author: asked.job.kind,
            is_silent: false,
            tools_worked: false,
            excused: &|| std::iter::once(text.floor_char_boundary(3)..text.floor_char_boundary(9)).collect(),
            job_name: &asked.job.name,
            prompt: "",
            role: PHRASES.role_of(&asked.job),
            is_role_configured: false,
            watches_systems: false,
usual_length: None,
is_usually_calm: &|| false,
        };
        let parsed = ParsedAnswer::of(&answer, &PHRASES);
        prop_assert_eq!(parsed.outline.own.len(), text.len());
        for sign in features::signs(&parsed) {
            prop_assert!(text.get(sign.at).is_some());
        }
    }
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

#[test]
fn the_score_alone_calls_no_long_report_lost() {
    let asked = agent("Harbour notes");
    let highest = |text: &str| {
        let answer = asked.answer(text);
        *score::allowed_conclusions(&by_rules(&answer), &answer, &PHRASES).end()
    };
    assert_eq!(highest(&"- Pier 4: high water is 4.1 m, and rising under a west wind\n".repeat(24)), Partial);
    assert_eq!(highest(REPORT), Lost);
}
