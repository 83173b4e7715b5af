import { request } from "../../browser/page.js";
import { startViewer } from "./viewer.js";

startViewer({
  list: () => request(`/api/list${location.search}`),
  episode: () => request(`/api/episode${location.search}`),
  status: () => request("/api/status"),
});
