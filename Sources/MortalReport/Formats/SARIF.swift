/// The parts of SARIF 2.1.0 that a report uses, named as the standard names them.
enum SARIF {
  struct Log: Encodable {
    let schema =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    let version = "2.1.0"
    let runs: [Run]

    enum CodingKeys: String, CodingKey {
      case schema = "$schema"
      case version, runs
    }
  }

  struct Run: Encodable {
    let tool: Tool
    let columnKind = "utf16CodeUnits"
    let invocations: [Invocation]
    let results: [Result]
  }

  struct Tool: Encodable {
    struct Driver: Encodable {
      let name = "mortal"
      let semanticVersion: String
      let rules: [ReportingDescriptor]
    }

    let driver: Driver
  }

  struct ReportingDescriptor: Encodable {
    let id: String
    let name: String
    let shortDescription: Message
    let fullDescription: Message
    let help: Message
    let defaultConfiguration: [String: Level]
    let properties = ["tags": ["reliability", "memory"]]
  }

  struct Invocation: Encodable {
    struct Notification: Encodable {
      let level: Level
      let message: Message
    }

    let executionSuccessful: Bool
    let toolExecutionNotifications: [Notification]
  }

  enum Level: String, Encodable {
    case note, warning, error
  }

  struct Result: Encodable {
    struct Properties: Encodable {
      let confidence: String
      let count: Int
      let bytes: Int
      let toolchain: Bool
      let programs: [String]
      let addresses: [String]?
    }

    let ruleId: String
    let ruleIndex: Int
    let level: Level
    let message: Message
    let locations: [Location]
    let codeFlows: [CodeFlow]?
    let fixes: [Fix]?
    let partialFingerprints: [String: String]
    let baselineState: String?
    let properties: Properties
  }

  struct Fix: Encodable {
    struct ArtifactChange: Encodable {
      let artifactLocation: PhysicalLocation.Artifact
      let replacements: [Replacement]
    }

    struct Replacement: Encodable {
      let deletedRegion: PhysicalLocation.Region
      let insertedContent: [String: String]
    }

    let description: Message
    let artifactChanges: [ArtifactChange]
  }

  struct CodeFlow: Encodable {
    struct ThreadFlow: Encodable {
      let locations: [Step]
    }

    struct Step: Encodable {
      let location: Location
      let importance: String
    }

    let threadFlows: [ThreadFlow]
  }

  struct Location: Encodable {
    struct Logical: Encodable {
      let name: String
      let fullyQualifiedName: String
    }

    let physicalLocation: PhysicalLocation
    let logicalLocations: [Logical]?
    var message: Message?
  }

  struct PhysicalLocation: Encodable {
    struct Artifact: Encodable {
      let uri: String
      let uriBaseId: String?
    }

    struct Region: Encodable {
      let startLine: Int
      let startColumn: Int?
      var endLine: Int?
      var endColumn: Int?
    }

    let artifactLocation: Artifact
    let region: Region
  }

  struct Message: Encodable {
    let text: String

    /// Creates plain text in which nothing reads as a placeholder or as a link.
    init(_ lines: String...) { self.init(lines: lines) }

    init(lines: [String]) {
      text = lines.map { line in
        // Brackets are common, as in `[weak self]`, and are a link only before a parenthesis.
        let mayLink = line.utf8.firstRange(of: "](".utf8) != nil
        return line.asPlainText.escaping(mayLink ? "{}[]\\" : "{}") {
          $0 == "{" || $0 == "}" ? "\($0)\($0)" : "\\\($0)"
        }
      }
      .joined(separator: "\n")
    }
  }
}
