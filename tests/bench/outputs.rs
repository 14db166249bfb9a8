//! A home of output files alone, shaped like published ones: a few frequent jobs, long prompts, much Chinese, and
//! seven answers in ten the same as an earlier one.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use crate::builder::{Era, Home, Job, Run, Store};
use crate::homes::Planted;

const JOBS: usize = 20;
const INSTRUCTIONS: [&str; 4] = [
    "先读取上一次的记录，再检查各个节点的状态，只汇报有变化的项目。",
    "如果没有新的情况，请只回复 [SILENT]，不要附加任何说明。",
    "Use the terminal to read the gauges, and keep the report under 300 words.",
    "汇报时先写结论，再列出数据来源；数字保留一位小数。",
];
const FINDINGS: [&str; 8] = [
    "- 北区水位 {n} 厘米，较昨日持平，闸门运行正常。",
    "- 今日新增订单 {n} 笔，其中两笔等待人工确认。",
    "- 队列长度 {n}，未发现异常，也没有失败的任务。",
    "| 南区 | {n} | ✅ 正常 | 无需处理 |",
    "- 三号节点昨晚出现过 {n} 次连接超时，现已恢复。",
    "- The ferry carried {n} passengers, and the log shows no errors.",
    "## 第 {n} 组：码头与仓库",
    "建议本周继续观察库存，预计还能使用 {n} 天。",
];

pub fn output_files(root: &Path, files: usize) -> Result<Planted> {
    let mut home = Home::new(Era::V0_21).only(&[Store::Outputs]).keep_everything();
    let mut random = Rng::with_seed(1);
    let mut planted = Planted::default();
    for number in 0..JOBS {
        let prompt = lines_of(&INSTRUCTIONS, 15 + 6 * number, &mut random);
        let job = home.add(Job::agent(&format!("巡检 {number}")).prompt(&prompt).cron("*/30 * * * *"));
        let usual_answer = lines_of(&FINDINGS, 3, &mut random);
        for _ in 0..files / JOBS {
            let run = match random.u32(0..100) {
                0..3 => {
                    planted.failed += 1;
                    Run::failed("RuntimeError: HTTP 503: the model is overloaded")
                }
                3..33 => {
                    planted.silent += 1;
                    Run::silent()
                }
                33..70 => Run::answered(usual_answer.clone()),
                _ => Run::answered(lines_of(&FINDINGS, random.usize(3..30), &mut random)),
            };
            home.run(&job, run);
            planted.runs += 1;
        }
    }
    home.write_to(root)?;
    Ok(Planted { end: home.now(), ..planted })
}

fn lines_of(choices: &[&str], count: usize, random: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..count {
        text += &choices[random.usize(0..choices.len())].replace("{n}", &random.u32(2..900).to_string());
        text.push('\n');
    }
    text
}
