# frozen_string_literal: true

Rails.application.routes.draw { get ":how/:number" => "squares#show" }
