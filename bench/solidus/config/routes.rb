# frozen_string_literal: true

Rails.application.routes.draw { mount Spree::Core::Engine, at: "/" }
