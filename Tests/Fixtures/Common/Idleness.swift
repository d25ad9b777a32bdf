import Foundation

/// Waits until the other threads have done all that they can, however busy the machine is.
///
/// One thread may wake another while they are read, so two readings in a row must agree.
func waitUntilOtherThreadsSleep() {
  var earlier: [String]?
  while true {
    let reading = sleepingThreads()
    if reading != nil, reading == earlier { return }
    earlier = reading
    usleep(1000)
  }
}

/// Each other thread with how often it has gone to sleep, or `nil` if one is awake.
private func sleepingThreads() -> [String]? {
  let own = URL(filePath: "/proc/thread-self").resolvingSymlinksInPath().lastPathComponent
  let threads = (try? FileManager.default.contentsOfDirectory(atPath: "/proc/self/task")) ?? []
  var readings: [String] = []
  for thread in threads.sorted() where thread != own {
    let bytes = try? FileHandle(forReadingAtPath: "/proc/self/task/\(thread)/status")?.readToEnd()
    let lines = String(decoding: bytes ?? Data(), as: UTF8.self).split(separator: "\n")
    guard lines.contains(where: { $0.hasPrefix("State:\tS") }) else { return nil }
    readings.append(thread + lines.filter { $0.hasPrefix("voluntary") }.joined())
  }
  return readings
}
