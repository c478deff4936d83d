//! The body that each chat documents for its incoming webhooks.

use serde_json::{Value, json};
use ureq::http::Uri;

use super::message::Message;

/// Discord refuses a longer message. Slack splits one at 4,000, and a block of its holds 3,000.
const DISCORD_CHARACTERS: usize = 2_000;
const SLACK_CHARACTERS: usize = 3_000;

const TEAMS_HOSTS: [&str; 4] =
    [".logic.azure.com", ".logic.azure.us", ".api.powerplatform.com", ".webhook.office.com"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Chat {
    Slack,
    Discord,
    Teams,
    /// Mattermost, Google Chat and most others take Slack's body.
    Other,
}

impl Chat {
    /// Goes by the path too, which a company's relay keeps while it changes the host.
    pub(super) fn at(url: &str) -> Self {
        let Ok(url) = url.parse::<Uri>() else { return Self::Other };
        let host = url.host().unwrap_or_default().to_ascii_lowercase();
        let path: Vec<_> = url.path().split('/').filter(|name| !name.is_empty()).collect();
        let is_workflow = path.contains(&"workflows") && path.contains(&"triggers");
        if TEAMS_HOSTS.iter().any(|end| host.ends_with(end)) || is_workflow {
            return Self::Teams;
        }
        let is_discord = matches!(host.rsplit('.').nth(1), Some("discord" | "discordapp"));
        match path[..] {
            ["api", .., "webhooks", id, _] if is_discord || id.parse::<u64>().is_ok() => {
                Self::Discord
            }
            // Under this name Discord takes Slack's body, and keeps to its own limit.
            ["api", .., "webhooks", _, _, "slack"] => Self::Other,
            ["webhookb2", ..] => Self::Teams,
            ["services", _, _, _] => Self::Slack,
            _ if host == "hooks.slack.com" => Self::Slack,
            _ => Self::Other,
        }
    }

    pub(super) fn body(self, message: &Message) -> Value {
        match self {
            Self::Slack => {
                // Slack reads `&` as the start of an entity.
                let escaped =
                    lines(message, "*").into_iter().map(|line| line.replace('&', "&amp;"));
                json!({"text": joined(escaped, SLACK_CHARACTERS)})
            }
            Self::Discord => json!({
                "content": joined(lines(message, "**"), DISCORD_CHARACTERS),
                "allowed_mentions": {"parse": []},
            }),
            Self::Teams => adaptive_card(message),
            Self::Other => json!({"text": joined(lines(message, "*"), DISCORD_CHARACTERS)}),
        }
    }
}

/// The message in Markdown, with `bold` as the chat's mark for that.
fn lines(message: &Message, bold: &str) -> Vec<String> {
    let Message { icon, verdict, source, command, reason, directory, tripwires } = message;
    let mut lines = vec![
        format!("{icon} {bold}{verdict}{bold} {source}"),
        format!("`{command}`"),
        reason.clone(),
        format!("_{directory}_"),
    ];
    lines.extend_from_slice(tripwires);
    lines
}

/// Those of `lines` that fit. The strictest chats count as UTF-16 does.
fn joined(lines: impl IntoIterator<Item = String>, limit: usize) -> String {
    let mut kept = Vec::new();
    let mut room = limit;
    for line in lines {
        if let Some(left) = room.checked_sub(line.encode_utf16().count() + 1) {
            room = left;
            kept.push(line);
        }
    }
    kept.join("\n")
}

/// A workflow answers any body with success, and shows nothing unless it is a card. The texts'
/// own limits keep this far below the 28 KB that Teams takes.
fn adaptive_card(message: &Message) -> Value {
    let Message { icon, verdict, source, command, reason, directory, tripwires } = message;
    let mut title = text_block(&format!("{icon} {verdict} {source}"));
    title["weight"] = "Bolder".into();
    // A run of text is the one element in which Teams reads no Markdown.
    let code = json!({"type": "TextRun", "text": command, "fontType": "Monospace"});
    let mut body = vec![title, json!({"type": "RichTextBlock", "inlines": [code]})];
    body.extend([reason, directory].into_iter().chain(tripwires).map(|text| text_block(text)));
    json!({
        "type": "message",
        "attachments": [{
            "contentType": "application/vnd.microsoft.card.adaptive",
            "contentUrl": null,
            "content": {
                "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
                "type": "AdaptiveCard",
                "version": "1.2",
                "body": body,
            },
        }],
    })
}

fn text_block(text: &str) -> Value {
    json!({"type": "TextBlock", "text": text, "wrap": true})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chat_is_known_by_its_url() {
        for (url, chat) in [
            ("https://hooks.slack.com/triggers/T0/1/x", Chat::Slack),
            ("https://discord.com/api/v10/webhooks/1/x?thread_id=2", Chat::Discord),
            ("https://ptb.discordapp.com/api/webhooks/1/x", Chat::Discord),
            ("https://discord.com/api/webhooks/1/x/slack", Chat::Other),
            ("https://prod-1.westus.logic.azure.com:443/x?sig=y", Chat::Teams),
            ("https://a.b.environment.api.powerplatform.com/powerautomate/x", Chat::Teams),
            ("https://shop.webhook.office.com/webhookb2/x", Chat::Teams),
            ("https://relay.example.invalid/webhookb2/a@b/IncomingWebhook/c/d", Chat::Teams),
            ("https://chat.example.invalid/api/webhooks/gate/x", Chat::Other),
        ] {
            assert!(Chat::at(url) == chat, "{url}");
        }
    }
}
