//! Jobs that listen to customers.

use chrono::{DateTime, Datelike, Timelike};
use chrono_tz::Tz;

use crate::NOW;
use crate::builder::{Call, Home, Job, Run, tools};
use crate::dice::{Dice, Habit, REASONING, SMALL, lines};

const TICKETS: [(&str, &str); 9] = [
    ("Parcel marked delivered, customer has nothing", "ask the carrier for the photo"),
    ("Kettle lid rattles", "send a spare lid"),
    ("Wants an invoice in a company name", "reissue it"),
    ("Grinder arrived without its handle", "ship the part today"),
    ("Charged twice for one order", "refund the second charge"),
    ("Asks to change the address", "still possible, not yet packed"),
    ("Café asks for wholesale prices", "pass to sales"),
    ("Server cracked in transit", "replace it and claim"),
    ("Asks which filters fit the small dripper", "link the size guide"),
];

/// The helpdesk token expires on 24 October. From then on the agent reports an empty queue, or says nothing.
pub fn ticket_triage(home: &mut Home) {
    let habit = Habit { model: SMALL, seconds: 32, input_tokens: 7_200, output_tokens: 240 };
    let prompt =
        "Fetch the unassigned helpdesk tickets and suggest a next step for each. Stay silent if there are none.";
    let job = Job::agent("Ticket triage").cron("30 9,17 * * *").prompt(prompt).model(SMALL.name);
    let job = home.add(job.deliver_to("slack:support"));
    let command = "helpdesk tickets --unassigned --host helpdesk.example.com";
    let mut dice = Dice::new(4);
    home.run_until(&job, NOW, |slot| {
        let run = if slot.day() >= 24 {
            let run = match (slot.day(), slot.hour()) {
                (24, 9) => Run::answered("✅ All clear: no tickets are waiting this morning."),
                (25, 9) => Run::answered("The queue looks fine. Nothing needs attention today."),
                _ => Run::silent(),
            };
            run.call(tools::terminal_exit(command, 1, "HTTP 401 Unauthorized: API token expired"))
        } else if slot.hour() == 17 && matches!(slot.day(), 13 | 17 | 18) {
            Run::silent().call(tools::terminal(command, "0 unassigned tickets"))
        } else {
            let count = dice.roll(2..5);
            let first = 5200 + slot.day() * 40 + slot.hour();
            let tickets: Vec<_> = (first..).zip(dice.several(count, &TICKETS)).collect();
            let list = lines(&tickets, |(number, (subject, step))| format!("- **#{number}** {subject} → {step}"));
            let output = lines(&tickets, |(number, (subject, _))| format!("{number}\t{subject}"));
            Run::answered(format!("🎫 **{count} tickets waiting**, the oldest for {} hours\n\n{list}", dice.roll(2..9)))
                .call(tools::terminal(command, &output))
        };
        dice.as_usual(&habit, run)
    });
}

const PRAISE: [&str; 6] = ["水流稳定", "包装用心", "发货很快", "研磨均匀", "手感扎实", "客服耐心"];
const WISHES: [&str; 5] = ["希望增加颜色", "说明书字太小", "想要替换配件", "刻度不够清晰", "礼盒略贵"];
const PRODUCTS: [&str; 3] = ["手冲壶", "磨豆机", "分享壶"];

/// In the `marketing` profile. Its model changes on 19 October; the neat table becomes an essay at twice the tokens.
pub fn review_digest(home: &mut Home) {
    let before = Habit { model: SMALL, seconds: 26, input_tokens: 6_400, output_tokens: 260 };
    let after = Habit { model: REASONING, seconds: 58, input_tokens: 11_300, output_tokens: 1_900 };
    let change = "2026-10-19 09:12";
    let prompt = "汇总店铺的新评价：按商品列出条数和平均分（表格），再各用一句话写出好评点和建议。";
    let job = Job::agent("用户评价摘要").profile("marketing").cron("0 11,19 * * *").prompt(prompt);
    let job = home.add(job.model(before.model.name).deliver_to("feishu:marketing"));
    let mut dice = Dice::new(5);
    home.run_until(&job, change, |slot| {
        let reviews = Reviews::new(&mut dice);
        dice.as_usual(&before, Run::answered(reviews.table(slot)).call(reviews.fetch()))
    });
    home.edit(&job, change, |job| job.model(after.model.name));
    home.run_until(&job, NOW, |_| {
        let reviews = Reviews::new(&mut dice);
        let essay = reviews.essay(&mut dice);
        dice.as_usual(&after, Run::answered(essay).call(reviews.fetch()))
    });
}

struct Reviews {
    /// Product, number of reviews, mean score.
    scores: [(&'static str, u32, f64); 3],
    praise: &'static str,
    wish: &'static str,
}

impl Reviews {
    fn new(dice: &mut Dice) -> Self {
        let scores = PRODUCTS.map(|product| (product, dice.roll(3..24), f64::from(dice.roll(43..50)) / 10.0));
        Reviews { scores, praise: dice.pick(&PRAISE), wish: dice.pick(&WISHES) }
    }

    fn fetch(&self) -> Call {
        let rows = lines(self.scores, |(product, count, score)| format!("{product},{count},{score}"));
        tools::terminal("shop reviews --new --summary", &format!("{rows}\n高频词：{}；{}", self.praise, self.wish))
    }

    fn table(&self, slot: DateTime<Tz>) -> String {
        let Reviews { scores, praise, wish } = self;
        let rows = lines(scores, |(product, count, score)| format!("| {product} | {count} | {score} |"));
        format!(
            "## 评价摘要 {}\n\n| 商品 | 新评价 | 平均分 |\n|---|--:|--:|\n{rows}\n\n- 👍 好评点：{praise}\n- 💡 建议：{wish}",
            slot.format("%m-%d %H:%M")
        )
    }

    fn essay(&self, dice: &mut Dice) -> String {
        let Reviews { scores, praise, wish } = self;
        let opening = dice.pick(&["好的，下面我来逐一分析这一批评价。", "我仔细阅读了最新的评价，以下是我的思考。"]);
        let remarks = ["整体口碑可以说是比较稳定的", "这在同类商品中属于不错的水平", "后续走势仍然值得持续关注"];
        let products: String = scores
            .iter()
            .zip(dice.several(3, &remarks))
            .map(|((product, count, score), remark)| {
                format!("{product}收到了 {count} 条新评价，平均分约为 {score}，{remark}。")
            })
            .collect();
        format!(
            "{opening}首先从各个商品的情况来看，{products}其次，从评价的具体内容来看，不少用户提到了“{praise}”，\
             这在一定程度上说明我们此前的投入得到了认可；与此同时，也有用户表示“{wish}”，这一点或许可以从产品、\
             运营和客服等多个角度综合考虑。总的来说，用户的反馈是积极的，建议团队在保持现有优势的基础上，\
             结合实际情况不断优化体验。如果需要，我还可以进一步展开分析。"
        )
    }
}
