//! The least of each model API that the agents accept.

use serde_json::{Value, json};

const FAREWELL: &str = "That is all.";

/// A call that the model makes.
#[derive(Clone)]
pub(super) struct ToolCall {
    name: &'static str,
    /// A string stands for free text, such as a patch.
    input: Value,
}

impl ToolCall {
    pub(super) fn new(name: &'static str, input: Value) -> Self {
        Self { name, input }
    }
}

/// What the model says next.
pub(super) enum Turn {
    Call { id: String, call: ToolCall },
    End,
}

/// Anthropic's API, OpenAI's two, and Google's.
#[derive(Clone, Copy)]
pub(super) enum Api {
    Messages,
    Responses,
    ChatCompletions,
    GenerateContent,
}

impl Api {
    /// The API that an HTTP request line is for, going by the end of its path.
    pub(super) fn serving(request_line: &str) -> Option<Self> {
        let path = request_line.split([' ', '?']).nth(1)?;
        match path.rsplit(['/', ':']).next()? {
            "messages" => Some(Self::Messages),
            "responses" => Some(Self::Responses),
            "completions" => Some(Self::ChatCompletions),
            "streamGenerateContent" => Some(Self::GenerateContent),
            _ => None,
        }
    }

    /// `turn` as server-sent events.
    pub(super) fn stream(self, turn: Turn) -> String {
        let events = match self {
            Self::Messages => messages(turn),
            Self::Responses => responses(turn),
            Self::ChatCompletions => chat_completions(turn),
            Self::GenerateContent => generate_content(turn),
        };
        let mut stream = String::new();
        for event in events {
            if let Some(name) = event["type"].as_str() {
                stream += &format!("event: {name}\n");
            }
            stream += &format!("data: {event}\n\n");
        }
        if matches!(self, Self::ChatCompletions) {
            stream += "data: [DONE]\n\n";
        }
        stream
    }
}

/// Finds the result of the call `id` anywhere in a request, whichever API it is for.
pub(super) fn result_of<'a>(id: &str, request: &'a Value) -> Option<&'a Value> {
    /// What each API calls the id of a call, and its result.
    const KEYS: [(&str, &str); 4] = [
        ("tool_use_id", "content"),
        ("tool_call_id", "content"),
        ("call_id", "output"),
        ("id", "response"),
    ];
    match request {
        Value::Array(items) => items.iter().find_map(|item| result_of(id, item)),
        Value::Object(fields) => {
            for (id_key, result_key) in KEYS {
                if is_id(&request[id_key], id) && fields.contains_key(result_key) {
                    return fields.get(result_key);
                }
            }
            fields.values().find_map(|field| result_of(id, field))
        }
        _ => None,
    }
}

/// Gemini puts the tool's name in front of an id.
fn is_id(value: &Value, id: &str) -> bool {
    value.as_str().is_some_and(|given| given.ends_with(id))
}

fn messages(turn: Turn) -> Vec<Value> {
    let (id, stop, block, delta) = match turn {
        Turn::Call { id, call: ToolCall { name, input } } => (
            format!("msg_{id}"),
            "tool_use",
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
        ),
        Turn::End => (
            "msg_last".into(),
            "end_turn",
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": FAREWELL}),
        ),
    };
    let usage = json!({"input_tokens": 0, "output_tokens": 0});
    let message = json!({
        "type": "message", "id": id, "role": "assistant", "model": "script", "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(turn: Turn) -> Vec<Value> {
    let item = match turn {
        Turn::Call { id, call: ToolCall { name, input: Value::String(text) } } => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": text})
        }
        Turn::Call { id, call: ToolCall { name, input } } => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
        Turn::End => json!({
            "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": FAREWELL}],
        }),
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "turn"}}),
    ]
}

fn chat_completions(turn: Turn) -> Vec<Value> {
    let (delta, finish) = match turn {
        Turn::Call { id, call: ToolCall { name, input } } => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        Turn::End => (json!({"role": "assistant", "content": FAREWELL}), "stop"),
    };
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
    vec![
        json!({"id": "turn", "object": "chat.completion.chunk", "model": "script", "choices": [choice]}),
    ]
}

fn generate_content(turn: Turn) -> Vec<Value> {
    let part = match turn {
        Turn::Call { id, call: ToolCall { name, input } } => {
            json!({"functionCall": {"id": id, "name": name, "args": input}})
        }
        Turn::End => json!({"text": FAREWELL}),
    };
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}),
    ]
}
