import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Reads an image's debug information by running the toolchain's `llvm-symbolizer`.
package struct Symbolizer {
  /// A function that is running at an address. Inlining puts several at one.
  package struct Frame: Equatable, Sendable {
    package var symbol: String
    package var file: String
    package var line: Int
    /// Where the function is declared; the line is 0 for one that the compiler made.
    package var declarationFile: String
    package var declarationLine: Int
  }

  /// A parameter, capture or local variable.
  package struct Variable: Equatable, Sendable {
    package var name: String
    package var function: String
    package var declarationLine: Int
  }

  /// The answers for one image.
  package struct Answers: Sendable {
    /// The frames at each address, innermost first.
    package var frames: [Address: [Frame]] = [:]
    package var variables: [Address: [Variable]] = [:]

    package init() {}
  }

  /// Keeps one command line well below the kernel's limit.
  private static let batchSize = 20_000

  private let program: String

  /// Looks beside the Swift runtime that the program used, then beside `swift`, then in a packaged
  /// mortal's own folder, then in `PATH`.
  package init?(for images: [LoadedImage]) {
    func folder(of path: String) -> String {
      URL(filePath: path).resolvingSymlinksInPath().deletingLastPathComponent().path
    }
    let folders = [
      images.first(where: \.isSwiftRuntime).map { folder(of: $0.path) + "/../../../bin" },
      Subprocess.find("swift").map(folder(of:)),
      folder(of: "/proc/self/exe") + "/../lib/mortal",
    ]
    let candidates = folders.compactMap(\.self).map { $0 + "/llvm-symbolizer" }
    let nearby = candidates.first(where: FileManager.default.isExecutableFile)
    guard let program = nearby ?? Subprocess.find("llvm-symbolizer") else { return nil }
    self.program = program
  }

  /// Looks up the frames at `code`, and the variables of `functions`.
  package func look(in image: LoadedImage, code: [Address], functions: [Address]) -> Answers {
    func request(_ kind: String, _ address: Address) -> String {
      "\(kind) 0x\(String(address &- image.bias, radix: 16))"
    }
    let requests = code.map { request("CODE", $0) } + functions.map { request("FRAME", $0) }
    // These would send the program's build id to a server, or change the output.
    var environment = ProcessInfo.processInfo.environment
    environment["DEBUGINFOD_URLS"] = nil
    environment["LLVM_SYMBOLIZER_OPTS"] = nil
    var answers = Answers()
    for start in stride(from: 0, to: requests.count, by: Self.batchSize) {
      let options = [
        program, "--output-style=JSON", "--no-demangle", "--obj=\(image.reachablePath)",
      ]
      let batch = requests[start...].prefix(Self.batchSize)
      guard let output = Subprocess.output(of: options + batch, environment: environment),
        let replies = try? JSONDecoder().decode([Reply].self, from: Data(output))
      else { continue }
      for reply in replies { reply.add(to: &answers, bias: image.bias) }
    }
    return answers
  }
}

/// One element of the symbolizer's JSON output.
private struct Reply: Decodable {
  struct Item: Decodable {
    enum CodingKeys: String, CodingKey {
      case function = "FunctionName"
      case file = "FileName"
      case line = "Line"
      case startFile = "StartFileName"
      case startLine = "StartLine"
      case name = "Name"
      case declarationLine = "DeclLine"
    }

    var function, file, startFile, name: String?
    var line, startLine, declarationLine: Int?
  }

  enum CodingKeys: String, CodingKey {
    case address = "Address"
    case frames = "Symbol"
    case variables = "Frame"
  }

  var address: String?
  var frames, variables: [Item]?

  func add(to answers: inout Symbolizer.Answers, bias: Address) {
    guard let offset = address.flatMap({ Address($0.dropFirst(2), radix: 16) }) else { return }
    if let frames {
      answers.frames[bias &+ offset] = frames.map {
        Symbolizer.Frame(
          symbol: $0.function ?? "", file: $0.file ?? "", line: $0.line ?? 0,
          declarationFile: $0.startFile ?? "", declarationLine: $0.startLine ?? 0)
      }
    }
    if let variables {
      answers.variables[bias &+ offset] = variables.map {
        Symbolizer.Variable(
          name: $0.name ?? "", function: $0.function ?? "", declarationLine: $0.declarationLine ?? 0
        )
      }
    }
  }
}
