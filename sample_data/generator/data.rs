//! Jobs that work on the shop's data.

use chrono::{Datelike, Timelike};
use serde_json::json;

use crate::NOW;
use crate::builder::{Home, Job, Run, Time, days, seconds, tools};
use crate::dice::{Dice, Habit, LARGE, SMALL, lines};

pub const INVENTORY_SYNC: &str = "Inventory sync";

/// On 21 October the tool rejects the agent's `timeout` at once, and the agent blames a slow query.
pub fn sales_report(home: &mut Home) {
    let habit = Habit { model: LARGE, seconds: 64, input_tokens: 10_800, output_tokens: 380 };
    let prompt = "Query yesterday's sales by channel from the warehouse and send a short report.";
    let job = Job::agent("Daily sales report").cron("45 8 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("telegram:founders"));
    let command = "warehouse run sales_by_channel.sql --day yesterday";
    let mut dice = Dice::new(6);
    home.run_until(&job, NOW, |slot| {
        if slot.day() == 21 {
            let rejection = "Foreground timeout 1200s exceeds the maximum of 600s.";
            let run = Run::answered(
                "I could not produce yesterday's sales report: the warehouse query timed out after 20 minutes. \
                 The orders table has probably grown too large; an index on the order date should help.",
            )
            .call(tools::error("terminal", json!({"command": command, "timeout": 1200}), rejection));
            return dice.as_usual(&habit, run).took(seconds(14));
        }
        let channels = [("Web shop", 140), ("Marketplace", 210), ("Wholesale", 12)].map(|(channel, usual)| {
            let orders = dice.about(usual);
            (channel, orders, orders * dice.about(46))
        });
        let total: u32 = channels.iter().map(|(_, _, revenue)| revenue).sum();
        let output = lines(channels, |(channel, orders, revenue)| format!("{channel},{orders},{revenue}"));
        let rows = lines(channels, |(channel, orders, revenue)| format!("| {channel} | {orders} | ${revenue} |"));
        let answer = format!(
            "## Sales for {}\n\n| Channel | Orders | Revenue |\n|---|--:|--:|\n{rows}\n\n\
             **Total: ${total}.** The best seller was the {}, and {} orders were refunded.",
            (slot - days(1)).format("%a %-d %b"),
            dice.pick(&["gooseneck kettle", "hand grinder", "starter set", "glass teapot"]),
            dice.roll(2..9),
        );
        let query = tools::terminal(command, &output).took(dice.seconds(35));
        dice.as_usual(&habit, Run::answered(answer).call(query))
    });
}

/// A script. From 15 October it fails nine days running on one known flaw, so nobody reads its notices when, on
/// the 24th, it starts failing because it can no longer check anything.
pub fn quality_gate(home: &mut Home) {
    let job = Job::script("catalog-quality-gate").script_file("catalog_gate.py").cron("30 5 * * *");
    let job = home.add(job.deliver_to("slack:data-alerts"));
    let mut dice = Dice::new(7);
    home.run_until(&job, NOW, |slot| {
        let products = 1800 + slot.day() * 3 + dice.roll(0..3);
        let run = match slot.day() {
            ..15 => Run::answered(format!(
                "Catalog gate passed: {products} products, {} without a weight.",
                dice.roll(9..19)
            )),
            15..24 => Run::failed(format!(
                "Script exited with code 1\nstderr:\nCatalog gate: {} of {products} products have no weight (limit 25)",
                dice.roll(31..38),
            )),
            24.. => Run::failed(
                "Script exited with code 1\nstderr:\nTraceback (most recent call last):\n  \
                 File \"/opt/data/scripts/catalog_gate.py\", line 41, in <module>\n    \
                 rows = catalog.execute(PRODUCTS).fetchall()\nsqlite3.OperationalError: no such table: products",
            ),
        };
        run.late(dice.tick()).took(dice.seconds(6))
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Usual,
    /// One harmless slow run, in seconds.
    Spike(u32),
    /// The warehouse's API is sinking, in seconds.
    Slow(u32),
    Stalled,
}

fn pace(day: u32, hour: u32) -> Pace {
    match (day, hour) {
        (13, 21) | (19, 9) => Pace::Spike(275),
        (15, 3) | (21, 15) => Pace::Spike(305),
        (18, 15) | (25, 3) => Pace::Spike(290),
        (16, 9) | (22, 15) => Pace::Slow(310),
        (16, 15) | (22, 21) => Pace::Slow(410),
        (16, 21) | (23, 3) => Pace::Slow(540),
        (17, 3 | 9) | (23, 9 | 15) => Pace::Stalled,
        _ => Pace::Usual,
    }
}

/// Usually 80 seconds, with six lone spikes, and two real slow stretches that end in failures. Returns those two.
pub fn inventory_sync(home: &mut Home) -> Vec<(Time, Time)> {
    let habit = Habit { model: SMALL, seconds: 80, input_tokens: 5_600, output_tokens: 140 };
    let prompt = "Push the warehouse's stock levels to the shop and list what is running low.";
    let job = Job::agent(INVENTORY_SYNC).cron("20 3,9,15,21 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("slack:warehouse"));
    let mut dice = Dice::new(8);
    let mut paces = Vec::new();
    let runs = home.run_until(&job, NOW, |slot| {
        let pace = pace(slot.day(), slot.hour());
        paces.push(pace);
        let duration = match pace {
            Pace::Usual => dice.seconds(habit.seconds),
            Pace::Spike(usual) | Pace::Slow(usual) => seconds((usual + dice.roll(0..12)).into()),
            Pace::Stalled => seconds(dice.roll(612..630).into()),
        };
        let run = if pace == Pace::Stalled {
            Run::failed(format!("TimeoutError: Cron job '{INVENTORY_SYNC}' idle for 600s (limit 600s)"))
        } else {
            let (changed, left) = (dice.roll(40..260), dice.roll(3..15));
            let item = dice.pick(&["paper filters", "black kettles", "spare burrs", "tea trays", "gift boxes"]);
            let output = format!("updated={changed} low_stock={item}:{left}");
            Run::answered(format!(
                "📦 Stock synced: **{changed}** items updated.\n\nRunning low: {item} ({left} left)."
            ))
            .call(tools::terminal("stock-sync --from wms.example.com", &output).took(duration - seconds(12)))
        };
        dice.as_usual(&habit, run).took(duration)
    });
    let is_trouble = |pace: &Pace| matches!(pace, Pace::Slow(_) | Pace::Stalled);
    let troubles: Vec<_> = paces.iter().map(is_trouble).zip(&runs).collect();
    troubles
        .chunk_by(|(one, _), (next, _)| one == next)
        .filter(|stretch| stretch[0].0)
        .map(|stretch| (stretch[0].1.slot, stretch[stretch.len() - 1].1.finished_at + seconds(1)))
        .collect()
}
