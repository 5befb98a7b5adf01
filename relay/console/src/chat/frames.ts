import type { Schemas } from "../api/types";

export type ChatIn = Schemas["ChatServerFrame"];
export type ChatOut = Schemas["ChatClientFrame"];
export type ChatRequest = Schemas["ChatRequest"];
export type ChatSettings = Omit<Schemas["ChatSettingsFrame"], "type">;
export type Skipped = Schemas["ChatSkipped"];
export type PartialReply = Schemas["PartialReply"];
