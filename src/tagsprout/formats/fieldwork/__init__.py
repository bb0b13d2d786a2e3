"""The interlinear texts of field linguists' tools: FLEx, ELAN and Toolbox; and USFM."""
