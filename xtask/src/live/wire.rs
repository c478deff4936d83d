//! The least of each model API that the agents accept.

use serde_json::{Value, json};

use super::model::ToolCall;

const FAREWELL: &str = "That is all.";

#[derive(Clone, Copy)]
pub(super) enum Api {
    Messages,
    Responses,
    ChatCompletions,
    GenerateContent,
}

impl Api {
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

    /// Server-sent events that make one call, or that end the turn.
    pub(super) fn stream(self, call: Option<(String, ToolCall)>) -> String {
        let (events, ending) = match self {
            Self::Messages => (messages(call), ""),
            Self::Responses => (responses(call), ""),
            Self::ChatCompletions => (chat_completions(call), "data: [DONE]\n\n"),
            Self::GenerateContent => (generate_content(call), ""),
        };
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        events.iter().map(frame).collect::<String>() + ending
    }
}

/// Finds the result of the call `id` anywhere in a request, whichever API it is for.
pub(super) fn result_of<'a>(id: &str, request: &'a Value) -> Option<&'a Value> {
    const PAIRS: [(&str, &str); 4] = [
        ("tool_use_id", "content"),
        ("tool_call_id", "content"),
        ("call_id", "output"),
        ("id", "response"),
    ];
    match request {
        Value::Array(items) => items.iter().find_map(|item| result_of(id, item)),
        Value::Object(fields) => PAIRS
            .iter()
            .find_map(|&(key, result)| fields.get(result).filter(|_| is_id(&request[key], id)))
            .or_else(|| fields.values().find_map(|field| result_of(id, field))),
        _ => None,
    }
}

/// Gemini puts the tool's name in front of an id.
fn is_id(value: &Value, id: &str) -> bool {
    value.as_str().is_some_and(|given| given.ends_with(id))
}

fn messages(call: Option<(String, ToolCall)>) -> Vec<Value> {
    let (id, stop, block, delta) = match call {
        Some((id, ToolCall(name, input))) => (
            format!("msg_{id}"),
            "tool_use",
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
        ),
        None => (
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

fn responses(call: Option<(String, ToolCall)>) -> Vec<Value> {
    let item = match call {
        Some((id, ToolCall(name, Value::String(text)))) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": text})
        }
        Some((id, ToolCall(name, input))) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
        None => json!({
            "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": FAREWELL}],
        }),
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "turn"}}),
    ]
}

fn chat_completions(call: Option<(String, ToolCall)>) -> Vec<Value> {
    let (delta, finish) = match call {
        Some((id, ToolCall(name, input))) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": FAREWELL}), "stop"),
    };
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
    vec![
        json!({"id": "turn", "object": "chat.completion.chunk", "model": "script", "choices": [choice]}),
    ]
}

fn generate_content(call: Option<(String, ToolCall)>) -> Vec<Value> {
    let part = match call {
        Some((id, ToolCall(name, args))) => {
            json!({"functionCall": {"id": id, "name": name, "args": args}})
        }
        None => json!({"text": FAREWELL}),
    };
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}),
    ]
}
