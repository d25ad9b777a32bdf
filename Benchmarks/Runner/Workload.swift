import Foundation

/// Builds the programs that the finder's benchmarks run.
enum Workload {
  private static let package = URL(filePath: #filePath).appending(path: "../../..").standardized

  /// Builds mortal, unless `MORTAL_UNDER_TEST` names one.
  static func mortal() throws -> String {
    if let path = ProcessInfo.processInfo.environment["MORTAL_UNDER_TEST"] { return path }
    try Measurement.require(
      ["swift", "build", "-c", "release", "--product", "mortal"], in: package)
    return package.appending(path: ".build/release/mortal").path
  }

  static func load(named name: String = "load", _ flags: [String] = []) throws -> String {
    try program(named: name, from: "Load.swift", flags)
  }

  static func agent() throws -> String {
    let library = try scratchFile("libmortal-agent.so").path
    let build = #"clang -O2 -shared -fPIC -DMORTAL_PRELOAD Sources/CMortalAgent/*.c -o "$0""#
    try Measurement.require(["sh", "-c", build, library], in: package)
    return library
  }

  /// Builds a file of the folder `Workloads` with optimisation.
  static func program(named name: String, from file: String, _ flags: [String] = []) throws
    -> String
  {
    let source = package.appending(path: "Benchmarks/Workloads/\(file)").path
    let program = try scratchFile(name).path
    try Measurement.require(["swiftc", "-O", "-parse-as-library", source, "-o", program] + flags)
    return program
  }

  /// Builds generated code for debugging, so that every finding has a line to look up.
  static func program(named name: String, text: String) throws -> String {
    let source = try scratchFile(name + ".swift")
    try text.write(to: source, atomically: true, encoding: .utf8)
    let program = try scratchFile(name).path
    try Measurement.require(["swiftc", "-g", "-module-name", "App", source.path, "-o", program])
    return program
  }

  static func scratchFile(_ name: String) throws -> URL {
    let scratch = package.appending(path: ".build/benchmarks")
    try FileManager.default.createDirectory(at: scratch, withIntermediateDirectories: true)
    return scratch.appending(path: name)
  }
}

/// The finder's workload, which has built its heap and lasts as long as this object.
final class WaitingWorkload {
  private let process = Process()
  private let input = Pipe()
  private let output = Pipe()

  init(_ program: String, objects: Int, preloading library: String? = nil) throws {
    process.environment = library.map { ["LD_PRELOAD": $0] } ?? [:]
    process.executableURL = URL(filePath: program)
    process.arguments = ["\(objects)", "1000", "plain", "wait"]
    process.standardInput = input
    process.standardOutput = output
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

  /// The milliseconds that a bare `fork` of it takes.
  func timeFork() throws -> Double {
    try input.fileHandleForWriting.write(contentsOf: Data("fork\n".utf8))
    let answer = String(decoding: output.fileHandleForReading.availableData, as: UTF8.self)
    guard let time = Double(answer.dropLast()) else {
      throw Measurement.Failure(description: answer)
    }
    return time
  }

  func text(of entry: String) throws -> String {
    let data = try FileHandle(forReadingFrom: URL(filePath: "/proc/\(id)/\(entry)")).readToEnd()
    return String(decoding: data ?? Data(), as: UTF8.self)
  }
}
