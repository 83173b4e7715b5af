// JavaScript, so that the benchmarks can import it too.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const onPath = (names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

/** An ordinary Firefox, driven by WebDriver BiDi. It looks up no name, so its own services reach nothing. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX_PATH ?? onPath(["firefox-esr", "firefox"]);
  if (!executablePath) throw new Error("Install Firefox, or set FIREFOX_PATH.");
  const firefoxUserPrefs = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "dom.push.connection.enabled": false,
    "datareporting.healthreport.uploadEnabled": false,
  };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
}

export function launchChromium() {
  const executablePath = process.env.CHROMIUM_PATH ?? onPath(["chromium", "chromium-browser", "google-chrome"]);
  if (!executablePath) throw new Error("Install Chromium, or set CHROMIUM_PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
