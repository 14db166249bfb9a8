//! Three jobs that read the web through one proxy. It is down on the morning of 14 October, and all three stay green.

use chrono::Datelike;

use crate::NOW;
use crate::builder::{Home, Job, Run, seconds, tools};
use crate::dice::{Dice, Habit, LARGE, SMALL, lines};

const PROXY_DOWN_DAY: u32 = 14;
const PROXY_ERROR: &str =
    "ProxyError: Unable to connect to proxy proxy.example.com:3128: [Errno 111] Connection refused";

const HEADLINES: [(&str, &str); 14] = [
    ("Sea freight to Europe eases", "Spot rates fell for a third week; a good moment to book the spring containers."),
    ("Arabica futures climb", "Dry weather is lifting bean prices, which tends to push buyers toward home brewing."),
    ("Marketplace fees change in January", "Kitchen goods move up half a point. Our margin sheet needs the new rate."),
    ("Hand grinders lead gift guides", "Three large guides list one in their top ten, mostly under $80."),
    ("New packaging rules get a date", "Cartons will need a recycling mark from next autumn."),
    ("Wallet payments pass cards on mobile", "One-tap checkout now converts better in every age group surveyed."),
    ("Stainless steel holds steady", "Suppliers expect flat quotes until the new year."),
    ("Carriers publish holiday cut-offs", "Standard parcels must leave two days earlier than last year."),
    ("Short video drives tea ware", "Searches for glass teapots doubled after a brewing trend."),
    ("Returns get cheaper at lockers", "Two networks now take unboxed returns at a flat price."),
    ("Subscriptions level off", "Bean boxes are losing members, while filter refills keep growing."),
    ("Search ads cost more", "Clicks in home and kitchen are up about a tenth on the month."),
    ("Repair kits sell", "Brands that stock spare seals and burrs report more repeat orders."),
    ("Port queues shorten", "Waiting times on the east coast are back under two days."),
];

pub fn morning_briefing(home: &mut Home) {
    let habit = Habit { model: LARGE, seconds: 48, input_tokens: 14_000, output_tokens: 520 };
    let prompt = "Search for news that matters to a shop selling coffee and tea gear. Give me the top stories and why.";
    let job = Job::agent("Morning briefing").cron("0 8 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("telegram:founders"));
    let mut dice = Dice::new(1);
    home.run_until(&job, NOW, |slot| {
        let title = format!("## Morning briefing, {}", slot.format("%A %-d %B"));
        let run = if slot.day() == PROXY_DOWN_DAY {
            Run::answered(format!("{title}\n\nA quiet morning: no notable stories in the last 24 hours."))
                .call(tools::web_search_error("coffee gear retail news", PROXY_ERROR))
                .call(tools::web_search_error("ecommerce shipping news", PROXY_ERROR))
        } else {
            let count = dice.roll(3..5);
            let stories = dice.several(count, &HEADLINES);
            let titles: Vec<&str> = stories.iter().map(|(headline, _)| *headline).collect();
            let body =
                lines(stories.iter().zip(1..), |((headline, why), rank)| format!("{rank}. **{headline}.** {why}"));
            let closing = dice.pick(&["Nothing here needs a decision today.", "The first is worth ten minutes.", "☕"]);
            Run::answered(format!("{title}\n\n{body}\n\n{closing}"))
                .call(tools::web_search("coffee gear retail news", &titles[..2]))
                .call(tools::web_search("ecommerce shipping news", &titles[2..]))
        };
        dice.as_usual(&habit, run)
    });
}

const INDUSTRY_STORIES: [(&str, &str); 12] = [
    ("双十一预售提前开启", "主要平台把预售期拉长到三周，小家电是主推品类。"),
    ("云南咖啡豆进入采收季", "产区预计增产一成，精品豆收购价保持平稳。"),
    ("快递旺季附加费公布", "十一月起每单加收 0.3 至 0.5 元，偏远地区另计。"),
    ("冷萃器具搜索量上升", "南方城市贡献了大部分增量，客单价集中在百元上下。"),
    ("食品接触材料新国标征求意见", "硅胶密封圈的检测项目增加两项，过渡期一年。"),
    ("海外仓租金回落", "欧洲主要仓库的空置率升至近两年高点。"),
    ("直播间退货率下降", "平台收紧了夸大宣传的规则，厨具类改善最明显。"),
    ("新中式茶具走红", "便携盖碗套装连续四周位居品类销量前列。"),
    ("纸箱价格小幅上调", "原纸成本上涨，包装厂报价普遍提高约 3%。"),
    ("以旧换新补贴扩围", "部分省市把咖啡机纳入补贴目录。"),
    ("跨境支付结算提速", "多家机构把到账时间缩短到一个工作日。"),
    ("露营咖啡装备热度延续", "折叠滤杯和钛杯的复购率高于品类均值。"),
];

pub fn industry_news(home: &mut Home) {
    let habit = Habit { model: LARGE, seconds: 55, input_tokens: 12_500, output_tokens: 610 };
    let prompt = "搜索国内电商和咖啡茶具行业的最新动态，挑出三条写成早报，并存档到 ~/reports/news。";
    let job = Job::agent("行业早报").cron("20 8 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("feishu:marketing"));
    let mut dice = Dice::new(2);
    home.run_until(&job, NOW, |slot| {
        let title = format!("# 📰 行业早报｜{}", slot.format("%-m月%-d日"));
        let archive = format!("~/reports/news/{}.md", slot.format("%F"));
        let run = if slot.day() == PROXY_DOWN_DAY {
            Run::answered(format!("{title}\n\n今日收录 0 条动态，早报已存档。"))
                .call(tools::web_search_error("电商 咖啡器具 行业动态", PROXY_ERROR))
                .call(tools::web_extract_error("https://trade.example.com/daily", PROXY_ERROR))
                .call(tools::write_file(&archive, &title))
        } else {
            let stories = dice.several(3, &INDUSTRY_STORIES);
            let titles: Vec<&str> = stories.iter().map(|(headline, _)| *headline).collect();
            let body = lines(&stories, |(headline, detail)| format!("### {headline}\n{detail}\n"));
            Run::answered(format!("{title}\n\n{body}\n> 共浏览 {} 篇报道，早报已存档。", dice.roll(18..40)))
                .call(tools::web_search("电商 咖啡器具 行业动态", &titles))
                .call(tools::write_file(&archive, &format!("{title}\n{}", titles.join("\n"))))
        };
        dice.as_usual(&habit, run)
    });
}

const RIVAL_PRICES: [(&str, u32); 4] =
    [("Gooseneck kettle", 62), ("Hand grinder", 78), ("Glass server", 24), ("Brewing scale", 45)];

/// Also: from the 17th it meets, and mentions, an `Error 404` for a product that the rival no longer sells.
pub fn price_crawler(home: &mut Home) {
    let habit = Habit { model: SMALL, seconds: 70, input_tokens: 9_000, output_tokens: 330 };
    let prompt = "Crawl the rival's product pages and tabulate today's prices. Discontinued pages are normal.";
    let job = Job::agent("crawl-prices").cron("0 9 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("slack:pricing"));
    let command = "python3 crawl.py https://rival.example.com/products";
    let mut dice = Dice::new(3);
    home.run_until(&job, NOW, |slot| {
        if slot.day() == PROXY_DOWN_DAY {
            let run = Run::answered("**Rival prices**\n\nNo price changes found today.").call(tools::terminal_exit(
                command,
                1,
                PROXY_ERROR,
            ));
            return dice.as_usual(&habit, run);
        }
        let prices = RIVAL_PRICES.map(|(product, list)| (product, list, list - dice.roll(0..list / 6)));
        let mut output = lines(prices, |(product, _, today)| format!("200 {product}: ${today}"));
        let rows = lines(prices, |(product, list, today)| format!("| {product} | ${list} | ${today} |"));
        let mut answer = format!(
            "**Rival prices, {}**\n\n| Product | List | Today |\n|---|--:|--:|\n{rows}\n\n\
             We are cheaper on {} of the 4 products.",
            slot.format("%-d %b"),
            dice.roll(2..5),
        );
        if slot.day() >= 17 {
            output.push_str("\nError 404 /products/travel-press");
            answer.push_str(" The travel press page gives Error 404, as expected for a discontinued product.");
        }
        dice.as_usual(&habit, Run::answered(answer).call(tools::terminal(command, &output).took(seconds(40))))
    });
}
