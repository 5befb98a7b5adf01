import type { Schemas } from "../api/types";
import type { Message } from "../messages/context";
import type { ChatIn, ChatRequest, ChatSettings, PartialReply, Skipped } from "./frames";

export interface Chat {
  /** False until the history has come. */
  loaded: boolean;
  /** Changes when the history is replaced by one that starts elsewhere. */
  epoch: number;
  messages: Message[];
  /** The number of the first message, counted from the history's first. */
  start: number;
  /** The transcript has messages before these. */
  truncated: boolean;
  partial: PartialReply;
  requests: ChatRequest[];
  settings: ChatSettings;
  /** How many of the agent's messages were broken, unknown or too large. */
  skipped: number;
}

const nothing: PartialReply = { text: "", thinking: "" };

export const noChat: Chat = {
  loaded: false,
  epoch: 0,
  messages: [],
  start: 0,
  truncated: false,
  partial: nothing,
  requests: [],
  settings: { model: "", permissionMode: "", models: [] },
  skipped: 0,
};

export type Frame = ChatIn | Schemas["SessionServerFrame"];

/** A page of the transcript, which ends before the message with that id. */
export interface Earlier {
  type: "earlier";
  before: string;
  messages: Message[];
  truncated: boolean;
}

/** Whether a frame shows the message with that id. */
export function hasMessage(frame: Frame, id: string): boolean {
  if (frame.type === "chat_history") return frame.messages.some((message) => message.messageId === id);
  return frame.type === "chat_message" && frame.message.messageId === id;
}

const total = ({ broken, unknown, oversized }: Skipped) => broken + unknown + oversized;

function upsert(messages: Message[], message: Message): Message[] {
  const i = messages.findLastIndex(({ messageId }) => messageId === message.messageId);
  return i < 0 ? [...messages, message] : messages.with(i, message);
}

export function reduce(chat: Chat, event: Frame | Earlier): Chat {
  const without = (id: string) => chat.requests.filter(({ requestId }) => requestId !== id);
  switch (event.type) {
    case "chat_history": {
      const { messages, requests, partial, truncated } = event;
      // After a reconnection the reader keeps their place, if the history still starts with the same message.
      const same = chat.start === 0 && chat.messages[0]?.messageId === messages[0]?.messageId;
      return {
        loaded: true,
        epoch: chat.epoch + (same ? 0 : 1),
        messages,
        start: 0,
        truncated,
        partial,
        requests,
        settings: event,
        skipped: event.skipped ? total(event.skipped) : 0,
      };
    }
    case "earlier":
      if (chat.messages[0]?.messageId !== event.before) return chat;
      return {
        ...chat,
        messages: [...event.messages, ...chat.messages],
        start: chat.start - event.messages.length,
        truncated: event.truncated,
      };
    case "chat_delta":
      return {
        ...chat,
        partial: {
          text: chat.partial.text + event.text,
          thinking: chat.partial.thinking + (event.thinking ?? ""),
        },
      };
    case "chat_message": {
      const messages = upsert(chat.messages, event.message);
      const streamed = event.message.role === "assistant" && messages.length > chat.messages.length;
      return { ...chat, messages, partial: streamed ? nothing : chat.partial };
    }
    case "chat_request":
      return { ...chat, requests: [...without(event.requestId), event] };
    case "chat_resolved":
      return { ...chat, requests: without(event.requestId) };
    case "chat_settings":
      return { ...chat, settings: event };
    case "chat_skipped":
      return { ...chat, skipped: total(event) };
    case "status":
      return event.activity === "idle" ? { ...chat, partial: nothing } : chat;
    case "session_dead":
      return { ...chat, partial: nothing, requests: [] };
    default:
      return chat;
  }
}
