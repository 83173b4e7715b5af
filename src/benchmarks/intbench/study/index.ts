export { type CreateStudyOptions, createStudy } from "./create.js";
export { excludeParticipant } from "./desk.js";
export { exportStudy, type StudyStatus, studyStatus } from "./report.js";
export { type ScoreStudyOptions, scoreStudy } from "./score.js";
