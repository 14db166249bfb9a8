//! Each feature on a pair of answers that differ in just that, in English and in Chinese.

use super::*;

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
