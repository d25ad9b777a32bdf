import Foundation

/// The finder's workload, which has built its heap and lasts as long as this object.
final class WaitingWorkload {
  private let (process, input) = (Process(), Pipe())

  init(_ program: String, objects: Int) throws {
    let output = Pipe()
    process.executableURL = URL(filePath: program)
    process.arguments = ["\(objects)", "1000", "plain", "wait"]
    (process.standardInput, process.standardOutput) = (input, output)
    try process.run()
    _ = output.fileHandleForReading.availableData
  }

  deinit { try? input.fileHandleForWriting.close() }

  var id: Int32 { process.processIdentifier }

  var residentKilobytes: Int {
    get throws {
      try text(of: "status").firstMatch(of: /VmRSS:\s*(\d+)/).flatMap { Int($0.1) } ?? 0
    }
  }

  func text(of entry: String) throws -> String {
    let data = try FileHandle(forReadingFrom: URL(filePath: "/proc/\(id)/\(entry)")).readToEnd()
    return String(decoding: data ?? Data(), as: UTF8.self)
  }
}
